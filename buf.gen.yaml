version: v2
plugins:
  - local: protoc-gen-go
    out: api
    opt: paths=source_relative
  - local: protoc-gen-go-grpc
    out: api
    opt: paths=source_relative
  - local: protoc-gen-grpc-gateway
    out: api
    strategy: all
    opt:
      - paths=source_relative
      - grpc_api_configuration=api/http.yaml
  - local: protoc-gen-openapiv2
    out: api
    strategy: all
    opt:
      - grpc_api_configuration=api/http.yaml
      - openapi_configuration=api/openapi.yaml
      - allow_merge=true
      - merge_file_name=entrepot
      - json_names_for_fields=false
      - disable_default_errors=true
      - omit_enum_default_value=true
      - simple_operation_ids=true
      - openapi_naming_strategy=simple
