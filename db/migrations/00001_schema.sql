-- One schema serves both databases. Times are Unix milliseconds, 0 for none.

-- +goose Up
CREATE TABLE installations (
    id              BIGINT PRIMARY KEY,
    throttled_until BIGINT NOT NULL DEFAULT 0,
    next_write_at   BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE repos (
    id              INTEGER PRIMARY KEY,
    github_id       BIGINT UNIQUE,                  -- NULL until GitHub has named it
    installation_id BIGINT NOT NULL DEFAULT 0,
    slug            TEXT NOT NULL UNIQUE,           -- owner/name in lower case
    owner           TEXT NOT NULL,
    name            TEXT NOT NULL,
    default_branch  TEXT NOT NULL DEFAULT '',
    url             TEXT NOT NULL DEFAULT '',
    private         BOOLEAN NOT NULL DEFAULT FALSE,
    archived        BOOLEAN NOT NULL DEFAULT FALSE,
    installed       BOOLEAN NOT NULL DEFAULT FALSE,
    installed_at    BIGINT NOT NULL DEFAULT 0,      -- the sweep re-runs nothing older
    swept_at        BIGINT NOT NULL DEFAULT 0,
    paused_by       TEXT NOT NULL DEFAULT '',
    config_text     TEXT,                           -- the last good one; NULL if there was none
    config_error    TEXT NOT NULL DEFAULT '',
    config_source   TEXT NOT NULL DEFAULT '',
    config_read_at  BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE deliveries (
    id          TEXT PRIMARY KEY,
    received_at BIGINT NOT NULL
);
CREATE INDEX deliveries_by_age ON deliveries (received_at);

CREATE TABLE subjects (
    kind        TEXT NOT NULL,
    repo_id     BIGINT NOT NULL,
    key         TEXT NOT NULL,
    wake_at     BIGINT,                             -- NULL while no work is wanted
    delivery_id TEXT NOT NULL DEFAULT '',
    lane        TEXT NOT NULL,                      -- subjects that may stall each other
    holder      TEXT NOT NULL DEFAULT '',           -- the server that works on it
    failures    BIGINT NOT NULL DEFAULT 0,          -- in a row
    crashes     BIGINT NOT NULL DEFAULT 0,          -- panics and deaths of its holder, in a row
    set_aside   BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (kind, repo_id, key)
);
CREATE INDEX subjects_by_holder ON subjects (holder, wake_at);
CREATE INDEX subjects_by_lane ON subjects (lane, holder, wake_at);

-- The heartbeats of the replicas on PostgreSQL, by the database's clock.
CREATE TABLE servers (
    id      TEXT PRIMARY KEY,
    seen_at BIGINT NOT NULL
);

-- One row, rewritten to learn whether the database takes writes.
CREATE TABLE probes (
    id     BIGINT PRIMARY KEY,
    filler TEXT NOT NULL
);

-- The check runs or statuses of each name on a commit, but for Actions' jobs.
CREATE TABLE reports (
    repo_id     BIGINT NOT NULL,
    commit_sha  TEXT NOT NULL,
    name        TEXT NOT NULL,
    body        TEXT NOT NULL,                      -- JSON
    received_at BIGINT NOT NULL,
    PRIMARY KEY (repo_id, commit_sha, name)
);

CREATE TABLE pulls (
    repo_id     BIGINT NOT NULL,
    number      BIGINT NOT NULL,
    author      TEXT NOT NULL,
    open        BOOLEAN NOT NULL,
    commit_sha  TEXT NOT NULL,
    branch      TEXT NOT NULL,
    head_owner  TEXT NOT NULL,
    fork        BOOLEAN NOT NULL,
    base_branch TEXT NOT NULL,
    seen_at     BIGINT NOT NULL,
    PRIMARY KEY (repo_id, number)
);
CREATE INDEX pulls_by_commit ON pulls (repo_id, commit_sha);
CREATE INDEX pulls_by_branch ON pulls (repo_id, branch);

-- One row for each attempt.
CREATE TABLE runs (
    id           INTEGER PRIMARY KEY,
    repo_id      BIGINT NOT NULL,
    provider     TEXT NOT NULL,
    run_key      TEXT NOT NULL,
    attempt      BIGINT NOT NULL,
    source       TEXT NOT NULL,                     -- live, audit or import
    label        TEXT NOT NULL,                     -- the number that people know it by
    rerun_of     TEXT NOT NULL DEFAULT '',          -- imported: the run_key that it repeats
    workflow     TEXT NOT NULL DEFAULT '',
    workflow_key TEXT NOT NULL DEFAULT '',
    event        TEXT NOT NULL DEFAULT '',
    commit_sha   TEXT NOT NULL DEFAULT '',
    branch       TEXT NOT NULL DEFAULT '',
    pull         BIGINT NOT NULL DEFAULT 0,
    fork         BOOLEAN NOT NULL DEFAULT FALSE,
    on_default   BOOLEAN NOT NULL DEFAULT FALSE,    -- of the default branch itself
    secret       BOOLEAN NOT NULL DEFAULT FALSE,    -- log text must not be shown on GitHub
    foreign_ci   BOOLEAN NOT NULL DEFAULT FALSE,    -- a bare check or status; in no rate
    soak         BOOLEAN NOT NULL DEFAULT FALSE,
    url          TEXT NOT NULL DEFAULT '',
    result       TEXT NOT NULL,
    started_at   BIGINT NOT NULL DEFAULT 0,
    finished_at  BIGINT NOT NULL DEFAULT 0,
    changed_at   BIGINT NOT NULL DEFAULT 0,         -- when we last saw it change
    decision     TEXT NOT NULL DEFAULT '',          -- a code for what was done about it
    explanation  TEXT NOT NULL DEFAULT '',          -- JSON: the decision's particulars
    UNIQUE (repo_id, provider, run_key, attempt)
);
CREATE INDEX runs_by_pull ON runs (repo_id, pull, commit_sha);
CREATE INDEX runs_by_branch ON runs (repo_id, branch, started_at);
CREATE INDEX runs_by_time ON runs (repo_id, started_at);
CREATE INDEX runs_by_commit ON runs (repo_id, commit_sha);
CREATE INDEX runs_to_prune ON runs (started_at) WHERE source <> 'import';

-- One row for each time that a job really ran, passes too.
CREATE TABLE executions (
    id           INTEGER PRIMARY KEY,
    repo_id      BIGINT NOT NULL,
    run_id       BIGINT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    job_key      TEXT NOT NULL,
    job          TEXT NOT NULL,
    last_attempt BIGINT NOT NULL,                   -- its result stands up to this attempt
    result       TEXT NOT NULL,
    soft         BOOLEAN NOT NULL DEFAULT FALSE,    -- allowed to fail
    ignored      BOOLEAN NOT NULL DEFAULT FALSE,    -- in the configuration's ignore: never shown
    runner       TEXT NOT NULL DEFAULT '',
    hosted       BOOLEAN NOT NULL DEFAULT FALSE,
    url          TEXT NOT NULL DEFAULT '',
    started_at   BIGINT NOT NULL DEFAULT 0,
    duration_ms  BIGINT,                            -- NULL if unknown; may be implausible
    dimensions   TEXT NOT NULL DEFAULT '',          -- a JSON object, or empty
    sampled      BOOLEAN NOT NULL DEFAULT FALSE,    -- its log was read for dimensions
    verdict      TEXT NOT NULL DEFAULT '',
    UNIQUE (run_id, job_key)
);
CREATE INDEX executions_by_job ON executions (repo_id, job, started_at);

-- One row for each distinct failure in an execution.
CREATE TABLE failures (
    execution_id BIGINT NOT NULL REFERENCES executions (id) ON DELETE CASCADE,
    position     BIGINT NOT NULL,                   -- 0 decided the execution's verdict
    repo_id      BIGINT NOT NULL,
    test         TEXT NOT NULL DEFAULT '',
    text         TEXT NOT NULL DEFAULT '',
    fingerprint  TEXT NOT NULL DEFAULT '',
    verdict      TEXT NOT NULL,
    signature    TEXT NOT NULL DEFAULT '',
    seen_at      BIGINT NOT NULL DEFAULT 0,
    outcome      TEXT NOT NULL DEFAULT '',          -- of the job's next execution: passed, same, other
    outcome_at   BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (execution_id, position)
);
CREATE INDEX failures_by_fingerprint ON failures (repo_id, fingerprint, seen_at);
CREATE INDEX failures_by_signature ON failures (repo_id, signature, outcome_at);
CREATE INDEX failures_by_time ON failures (repo_id, seen_at);

-- What a live failure's log showed, redacted, and what the policy made of it.
CREATE TABLE evidence (
    execution_id BIGINT PRIMARY KEY REFERENCES executions (id) ON DELETE CASCADE,
    reading      TEXT NOT NULL,                     -- JSON
    judgement    TEXT NOT NULL                      -- JSON
);

CREATE TABLE signatures (
    repo_id     BIGINT NOT NULL,                    -- 0 for the built-in pack
    id          TEXT NOT NULL,
    origin      TEXT NOT NULL,
    position    BIGINT NOT NULL DEFAULT 0,
    verdict     TEXT NOT NULL,
    reason      TEXT NOT NULL DEFAULT '',
    retry       BOOLEAN NOT NULL,
    label       TEXT NOT NULL DEFAULT '',
    issue       BIGINT NOT NULL DEFAULT 0,
    definition  TEXT NOT NULL DEFAULT '',           -- JSON: patterns and limits
    fingerprint TEXT NOT NULL DEFAULT '',
    taught_by   TEXT NOT NULL DEFAULT '',
    created_at  BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (repo_id, id)
);

CREATE TABLE fixes (
    repo_id    BIGINT NOT NULL,
    signature  TEXT NOT NULL,
    commit_sha TEXT NOT NULL,
    fixed_by   TEXT NOT NULL,
    fixed_at   BIGINT NOT NULL,
    issue      BIGINT NOT NULL,
    return_url TEXT NOT NULL DEFAULT '',
    announced  BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (repo_id, signature)
);

-- The intent to make one re-run call.
CREATE TABLE reruns (
    id         INTEGER PRIMARY KEY,
    repo_id    BIGINT NOT NULL,
    provider   TEXT NOT NULL,
    run_key    TEXT NOT NULL,
    attempt    BIGINT NOT NULL,                     -- the attempt that it repeats
    job_key    TEXT NOT NULL,
    request_id BIGINT NOT NULL,                     -- 0 if nobody asked
    cause      TEXT NOT NULL,
    budgeted   BOOLEAN NOT NULL,                    -- counts against retry.per_hour
    state      TEXT NOT NULL,
    detail     TEXT NOT NULL,                       -- JSON
    created_at BIGINT NOT NULL,
    UNIQUE (repo_id, provider, run_key, attempt, job_key, request_id)
);
CREATE INDEX reruns_by_time ON reruns (repo_id, created_at);

-- One row for each command in a comment.
CREATE TABLE requests (
    id         INTEGER PRIMARY KEY,
    repo_id    BIGINT NOT NULL,
    comment_id BIGINT NOT NULL,
    line       BIGINT NOT NULL,
    issue      BIGINT NOT NULL,
    on_pull    BOOLEAN NOT NULL,
    sender     TEXT NOT NULL,
    verb       TEXT NOT NULL,
    command    TEXT NOT NULL,                       -- JSON
    state      TEXT NOT NULL,
    trusted    BOOLEAN NOT NULL DEFAULT FALSE,      -- the sender has write access
    commit_sha TEXT NOT NULL DEFAULT '',
    reply      TEXT NOT NULL DEFAULT '',
    answered   BOOLEAN NOT NULL DEFAULT FALSE,
    created_at BIGINT NOT NULL,
    UNIQUE (repo_id, comment_id, line)
);
CREATE INDEX requests_by_issue ON requests (repo_id, issue, comment_id, line);

-- The runs that an accepted /retry or soak applies to.
CREATE TABLE request_runs (
    request_id BIGINT NOT NULL REFERENCES requests (id) ON DELETE CASCADE,
    repo_id    BIGINT NOT NULL,
    provider   TEXT NOT NULL,
    run_key    TEXT NOT NULL,
    attempt    BIGINT NOT NULL,                     -- the latest when it was accepted
    ending     TEXT NOT NULL DEFAULT '',            -- JSON: the decision that ended it
    PRIMARY KEY (repo_id, provider, run_key, request_id)
);
CREATE INDEX request_runs_by_request ON request_runs (request_id);

CREATE TABLE notes (
    repo_id    BIGINT NOT NULL,
    request_id BIGINT NOT NULL,
    author     TEXT NOT NULL,
    text       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (repo_id, request_id)
);

-- What we have written on GitHub: comments, replies and the umbrella.
CREATE TABLE posts (
    repo_id    BIGINT NOT NULL,
    key        TEXT NOT NULL,
    state      TEXT NOT NULL,
    github_id  BIGINT NOT NULL DEFAULT 0,           -- a comment's id or an issue's number
    digest     TEXT NOT NULL DEFAULT '',
    written_at BIGINT NOT NULL DEFAULT 0,
    unanswered BIGINT NOT NULL DEFAULT 0,           -- calls in a row to create it
    PRIMARY KEY (repo_id, key)
);
