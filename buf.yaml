version: v2
modules:
  - path: api
lint:
  use:
    - STANDARD
    - COMMENTS
  except:
    # JSON shows short enum values such as "HELD", so enums are nested in messages and documented whole.
    - ENUM_VALUE_PREFIX
    - COMMENT_ENUM_VALUE
    # A call answers with the resource that it changed.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_RESPONSE_STANDARD_NAME
breaking:
  use:
    - FILE
