# The merged document takes its heading from the first proto file.
openapiOptions:
  file:
    - file: entrepot/v1/common.proto
      option:
        info:
          title: Entrepot
          version: v1
          description: >-
            Multi-warehouse inventory that never oversells. To try a call, press Authorize and enter `Bearer KEY`.
            A refusal is `{"error": {"code", "status", "reason", "message", "details"}}`, and changes nothing.
        securityDefinitions:
          security:
            key:
              type: TYPE_API_KEY
              in: IN_HEADER
              name: Authorization
              description: "`Bearer KEY`"
        security:
          - securityRequirement:
              key: {}
