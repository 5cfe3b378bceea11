# For tools that no other signature knows: a transfer and a passing fault, named on one line.
- id: transfer-failed
  reason: A transfer failed in a way that usually passes.
  any:
    - '(?i)(?:status|code|\bhttp(?:/[\d.]+)?|response|error|exception|returned|responded with|failed(?: with)?|received|\bgot)\W{1,4}(?:50[0234]|52[0-7]|429)(?:$|[^\w ,.:]|[,.:](?:$|\D)|\s+(?:(?-i:[^a-z\s])|(?:for|from|on|while|when|at)\b))'
    - '(?:: |\(|")(?:Service (?:Temporarily )?Unavailable|Bad Gateway|Gateway Time-?out|Too Many Requests)\b'
    - '(?i)\b(?:download|fetch|pull|upload|cloning|retriev|unable to access|request (?:to|failed)|sending request)\w*\b.*(?:timed out|: timeout\b|\(:timeout\)|deadline exceeded|unexpected (?:EOF|end of stream)|premature(?:ly)? (?:close|end)|network (?:error|failure))'
    - '(?i)\b(?:download|fetch|pull|upload|cloning|retriev)\w*\b.*\bconnection (?:was )?(?:closed|lost|aborted|reset|broken|dropped|interrupted|error|failure|failed)'
    - 'Connection(?:Closed|Refused|Reset) downloading '
    - '(?i)Timeout (?:of \d+ seconds was reached|on https?://<host>)'
    - '\b(?:6|7|18|28|35|52|55|56|92);"(?:Could|Transferred|Timeout|SSL connect|Server returned nothing|Fail|Stream error)|status_string: "(?:Could(?:n''t| not) (?:resolve|connect)|SSL connect error)'
    - 'Failed host lookup: ''<host>|(?:dial tcp|connect to) <host>.*[Cc]annot assign requested address'
    - '^(?:docker: )?unexpected EOF\.?$'
  match:
    - 'error: https://git.example.com/zlib.tar.gz: failed: status code 503'
    - 'HttpError: Bad Gateway'
    - 'could not download https://dl.example.com/a: error sending request: operation timed out'
    - 'Failed to fetch the index: connection was closed'
    - 'error: ConnectionClosed downloading package manifest left'
    - 'URL ''https://cran.example.com/a.tar.gz'': Timeout of 60 seconds was reached'
    - 'Download failed: 7;"Couldn''t connect to server"'
    - 'dial tcp [2001:db8::4]:443: connect: cannot assign requested address'
    - 'docker: unexpected EOF.'
  reject:
    - 'error: 503 files need formatting'
    - 'src/app.c: error 502:14: unexpected token'
    - 'bundle size error: 500.4 kB is over the limit'
    - 'curl --connect-timeout 5 https://dl.example.com/download'
    - 'Timed out waiting for the deployment'
    - 'script.sh: line 9: unexpected EOF while looking for matching quote'
