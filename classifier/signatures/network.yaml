- id: dns-failure
  reason: A host name did not resolve.
  patterns: ['(?i)could not resolve host|temporary failure in name resolution|temporary failure resolving|EAI_AGAIN|no such host']
  match: ['curl: (6) Could not resolve host: downloads.acme.dev']
- id: connection-reset
  reason: A connection was cut off.
  patterns: ['(?i)connection reset by peer|ECONNRESET']
  match: ['npm error code ECONNRESET']
- id: network-timeout
  reason: A connection timed out.
  patterns: ['(?i)TLS handshake timeout|ETIMEDOUT|i/o timeout|connection timed out']
  match: ['npm error code ETIMEDOUT']
- id: server-error
  reason: A server answered with an error of its own.
  patterns: ['(?i)50[234] (?:bad gateway|service unavailable|gateway time-?out)|returned error: 50[0234]']
  match: ['503 Service Unavailable']
