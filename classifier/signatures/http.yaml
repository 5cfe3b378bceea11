- id: rate-limit
  reason: A server limited the rate of requests.
  any:
    - '(?i)\b429\W{1,4}(?:Client Error: )?Too Many Requests|Too Many Requests\W{1,4}429\b'
    - '<status>429\b'
    - 'API rate limit exceeded|exceeded a secondary rate limit|(?i:403:? (?:Client Error: )?\(?rate limit exceeded)'
    - '\((?:RequestLimitExceeded|ThrottlingException|Throttling|SlowDown|TooManyRequestsException)\) when calling'
    - 'ThrottlingException: |: Rate exceeded|is over the account limit|ErrorCode: ?ServerBusy|Please reduce your request rate|Net::HTTPTooManyRequests|RATE_LIMIT_EXCEEDED'
  match:
    - 'error: Request failed "429 Too Many Requests"'
    - 'curl: (22) The requested URL returned error: 429'
    - 'API rate limit exceeded for 198.51.100.4.'
    - 'An error occurred (SlowDown) when calling the PutObject operation'
    - 'Error: ThrottlingException: Rate exceeded'
    - 'Egress is over the account limit.'
  reject:
    - 'src/limit.c:429: undefined reference to `wait'''
    - 'Tests: 429 passed'

- id: server-error
  reason: A server answered with an error of its own (5xx).
  any:
    - '(?i)\b5\d\d\W{1,4}(?:Internal Server Error|Bad Gateway|Service (?:Temporarily )?Unavailable|Gateway Time-?out|Server Error|Backend (?:fetch failed|unavailable|is unhealthy)|first byte timeout|Origin Error)'
    - '(?i)(?:Internal Server Error|Bad Gateway|Service Unavailable|Gateway Time-?out)\W{1,4}(?:HTTP )?5\d\d\b'
    - '<status>(?:50[0234]|52[0-7]|530)\b'
    - '(?:reading|failed to fetch) https?://\S+ ?: (?:50[0234]|52[0-7])\b'
    - '\((?:InternalError|ServiceUnavailable|RequestTimeout|50[0234])\) when calling the'
    - 'upstream connect error or disconnect/reset before headers|no healthy upstream'
    - 'ReasonPhrase: ?(?:Service Unavailable|Bad Gateway|Gateway Time)|Server is currently unavailable'
    - 'We couldn''t respond to your request in time'
    - 'HttpError: Server Error|Net::HTTP(?:ServiceUnavailable|BadGateway|GatewayTime[Oo]ut|InternalServerError)|Something went wrong while executing your query|error parsing HTTP (?:408|50[0234]) response body|during (?:GET|POST|PUT): 50[0234]\b|responseStatus = Status \{statusCode = 50[0234]'
    - '\b(?:GET|HEAD|POST|PUT) https?://<host>\S*:? (?:50[0234]|52[0-7])<end>'
    - '(?:curl(?: error|:) code|HTTP status code) (?:408|50[0234])\b|Internal server error\. Please (?:contact|try)'
    - '^Code: 50[0234]\. Errors:'
    - 'The server is busy\.|Error code: 529\b'
  match:
    - 'npm error 502 Bad Gateway - GET https://registry.example.com/left'
    - 'gh: Service Unavailable (HTTP 503)'
    - 'Could not GET ''https://maven.example.com/a.pom''. Received status code 502 from server'
    - 'go: example.com/a@v1.0.0: reading https://proxy.example.com/example.com/a/@v/v1.0.0.mod: 522'
    - 'An error occurred (InternalError) when calling the GetObject operation'
    - 'upstream connect error or disconnect/reset before headers. reset reason: overflow'
    - 'Failed to transfer file: https://maven.example.com/a.jar. ReasonPhrase: Bad Gateway.'
    - 'We couldn''t respond to your request in time. Sorry about that.'
    - 'HttpError: Server Error'
    - 'error parsing HTTP 408 response body: invalid character'
    - 'fatal: GET https://agent.example.com/v3/artifacts: 502'
    - '[ERROR] Failed to get sources of fmt.0.9.0: curl error code 504'
    - 'Code: 503. Errors:'
    - 'RestError: The server is busy.'
  reject:
    - 'curl: (22) The requested URL returned error: 404'
    - 'Received status code 501 from server: HTTPS Required'
    - 'expected status 200, got 503'
    - 'Downloaded 503 files'
    - 'make: *** [Makefile:502: all] Error 2'
