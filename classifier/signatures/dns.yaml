# Where the tool names the host it must be a full name: "db" or "redis" is a
# service of the job's own.
- id: dns-failure
  reason: A host name did not resolve.
  any:
    - '(?i)(?:could not|couldn''t|unable to|failed to) resolve (?:host(?:name| name| address)?|proxy|address for):? [''"‘“]?<host>'
    - '(?i)temporary failure in name resolution'
    - '(?:Temporary failure|Something wicked happened) resolving ''<host>|Could not resolve ''<host>''$|Failed to resolve ''<host>'' \(\[Errno'
    - '(?:EAI_AGAIN|ENOTFOUND) <host>'
    - 'lookup <host>(?: on \S+)?: .*(?:no such host|server misbehaving|i/o timeout|[Tt]ry again|connection refused)'
    - 'UnknownHostException:? <host>|[Uu]nknown host:? ''?<host>'
    - '<host>.*(?:Name or service not known|nodename nor servname provided|No address associated with hostname|No such host is known|getaddrinfo failed)'
    - '(?:Name or service not known|No such host is known\.?) \(<host>'
    - 'failed to lookup address information'
    - 'The remote name could not be resolved: ''<host>'
    - '\[6\] Could(?: not|n''t) resolve host|Curl error \(6\)|curl error 6 while|Download error \(6\)'
    - 'DNS lookup error|DNS: transient error'
  match:
    - 'curl: (6) Could not resolve host: downloads.example.com'
    - 'socket.gaierror: [Errno -3] Temporary failure in name resolution'
    - 'Temporary failure resolving ''apt.example.com'''
    - 'request to https://registry.example.com/left failed, reason: getaddrinfo EAI_AGAIN registry.example.com'
    - 'dial tcp: lookup proxy.example.com on 127.0.0.53:53: server misbehaving'
    - 'java.net.UnknownHostException: maven.example.com'
    - 'Failed to open TCP connection to gems.example.com:443 (getaddrinfo: Name or service not known)'
    - 'error NU1301: No such host is known. (nuget.example.com:443)'
    - 'Caused by: failed to lookup address information: Try again'
    - 'The remote name could not be resolved: ''nuget.example.com'''
    - 'Curl error (6): Couldn''t resolve host name for https://mirror.example.com/repodata/repomd.xml'
    - 'WARNING: fetching https://apk.example.com/main: DNS lookup error'
  reject:
    - 'curl: (6) Could not resolve host: POST'
    - 'Error: getaddrinfo EAI_AGAIN redis'
    - 'dial tcp: lookup db on 127.0.0.11:53: no such host'
    - 'could not translate host name "postgres" to address: Name or service not known'
    - 'Could not resolve all files for configuration '':compileClasspath''.'
    - 'Could not resolve ''./button.css'' from src/app.js'
    - 'Error: Could not resolve ''lodash.merge'' from src/app.js'
    - '[vite]: Rollup failed to resolve import "chart.js"'
