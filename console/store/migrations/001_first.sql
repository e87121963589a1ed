-- A blank line ends each statement.
create table blobs (
    digest text primary key,  -- SHA-256 of content
    size integer not null,
    content blob              -- null once pruned
);

create table writers (
    id integer primary key,
    lock text not null,       -- a file in locks/, held for as long as the writer lives
    kind text not null,       -- run | job | gateway | server | command
    name text not null,
    pid integer,
    pid_started real,
    detail text,              -- JSON
    started_at text not null,
    ended_at text
);

create index writers_open on writers (id) where ended_at is null;

create table runs (
    id integer primary key autoincrement,
    model text not null,
    suite text not null,
    status text not null,     -- queued | running | complete | incomplete | interrupted | cancelled
    phase text,               -- what a live run is doing
    error text,               -- why it ended early
    source text not null,     -- run | rerun | rescore | import
    parent_id integer references runs (id),
    started_by text,
    created_at text not null,
    started_at text,
    ended_at text,
    planned integer not null,
    cases integer not null,
    suite_cases integer,      -- more than `cases` in a run of chosen cases
    repeats integer not null,
    suite_name text not null,
    suite_version text,
    suite_digest text,
    suite_path text,
    plan text references blobs (digest),
    weights text,
    weights_revision text,
    weights_digest text,
    adapter_digest text,
    profile text,             -- JSON
    sampling text,            -- JSON
    seed integer,             -- of the first repeat; null at temperature 0
    runtime text,
    server_version text,
    entry text,               -- JSON: the model's registry entry, without secrets
    tool_mode text,           -- native | json_plan
    schema_enforced integer,
    concurrency integer,
    stall_seconds real,
    total_seconds real,
    device text,
    host text,                -- JSON
    lab_version text not null,
    writer_id integer references writers (id),
    stop_status text,         -- set by whoever asks a live run to stop
    stop_reason text
);

create index runs_by_model on runs (model, suite);

create index runs_open on runs (writer_id) where status in ('queued', 'running');

create table trials (
    id integer primary key,   -- in the order of sending
    run_id integer not null references runs (id),
    position integer not null,  -- in the order of the suite
    case_id text not null,
    repeat integer not null,
    outcome text not null,    -- scored | skipped | unavailable | error | pending
    score real,
    reason text,
    fault text,               -- wrong | empty | unparseable | out_of_budget
    category text not null,
    difficulty text,
    origin text not null,     -- with case_id, the case's identity across suites and versions
    suite text not null,
    quality integer not null, -- 0: never part of the run's score
    seed integer,
    prompt text references blobs (digest),
    checks text references blobs (digest),
    verdicts text,            -- JSON
    metrics text,             -- JSON
    turns text,               -- JSON: the ids of the requests whose replies were scored
    request_id integer references requests (id),  -- the last of them
    contended_by text,        -- JSON
    ended_at text
);

create unique index trials_by_run on trials (run_id, position);

create table requests (
    id integer primary key autoincrement,  -- so that the audit can miss even the last one
    arrived_at text not null,
    client text,
    model text,
    label text,
    state text not null,      -- queued | in_flight | done | failed | stalled | client_closed | abandoned
    phase text,
    status integer,
    error text,
    endpoint text not null,
    run_id integer references runs (id),
    trial_id integer references trials (id),
    writer_id integer not null references writers (id),
    program text,             -- the process behind a gateway client's name
    device text,
    holder text,              -- who held the device when the request was sent or refused
    ticket_id integer references tickets (id),
    target text,              -- the same for all requests to one server
    sent_at text,
    ended_at text,
    arrived_clock real,       -- the monotonic clock, for as long as the request is open
    progress_clock real,
    prefill_done integer,
    prefill_total integer,
    pieces integer,           -- of text so far; a piece may hold several tokens
    latest_text text,
    cancel_reason text,       -- set by whoever asks an open request to stop
    cancel_state text,
    body text references blobs (digest),
    reply text references blobs (digest),  -- the raw bytes
    finish text,
    prompt_tokens integer,
    completion_tokens integer,
    cached_tokens integer,
    seconds real,
    first_token_seconds real,
    first_answer_seconds real,
    tokens_per_second real
);

create index requests_open on requests (id) where state in ('queued', 'in_flight');

create index requests_troubled on requests (state) where state not in ('queued', 'in_flight', 'done');

create index requests_by_client on requests (client);

create index requests_by_model on requests (model);

create table tickets (
    id integer primary key,   -- the lowest open ticket on a device holds it
    device text not null,
    kind text not null,       -- run | job | server
    name text not null,
    model text,
    run_id integer references runs (id),
    writer_id integer not null references writers (id),
    shares text,              -- the target that gateway clients may use meanwhile
    queued_at text not null,
    granted_at text,
    released_at text,
    -- Grants and releases in the order in which they happened, whatever the clock did.
    granted_step integer,
    released_step integer
);

create index tickets_open on tickets (device) where released_at is null;

create index tickets_by_step on tickets (released_step);

create table servers (
    id integer primary key,
    model text not null,
    device text not null,
    state text not null,      -- loading | ready | wedged | dead | stopping | stopped
    target text not null,
    url text not null,
    wire_name text not null,
    log text not null,
    started_by text not null,
    writer_id integer not null references writers (id),
    started_at text not null,
    ended_at text,
    end_reason text
);

create index servers_open on servers (device) where ended_at is null;

create table events (
    id integer primary key,
    at text not null,
    kind text not null,       -- ready | wedged | dead | restart | memory | resume | prune
    model text,
    run_id integer references runs (id),
    detail text not null
);

create index events_by_model on events (model);

create table samples (
    run_id integer not null references runs (id),
    at text not null,
    server_bytes integer,
    used_bytes integer not null,
    total_bytes integer not null,
    swap_bytes integer not null,
    gpu_bytes integer,
    gpu_load real
);

create index samples_by_run on samples (run_id);

create table run_files (
    run_id integer not null references runs (id),
    role text not null,       -- suite, template and import: bytes in `blobs`. weights, adapter and draft: the digest only
    path text not null,
    digest text not null,
    primary key (run_id, role, path)
);

-- What `lab import` read for a trial, in place of the request that the lab never saw.
create table imported_rows (
    trial_id integer primary key references trials (id),
    digest text not null,     -- tells a row that was imported before
    place text not null,      -- in its file, such as "line 7"
    content text not null,    -- the whole row
    answer text,
    prompt_tokens integer,
    completion_tokens integer,
    seconds real,
    first_token_seconds real
);

create index imported_rows_by_digest on imported_rows (digest);

create table file_digests (
    path text primary key,
    signature text not null,  -- size, times and inode when it was hashed
    digest text not null
);

create table settings (
    key text primary key,
    value text not null
);

-- Scores as the trials give them now. Repeats are averaged within a case first.
create view category_scores as
select run_id, category, min(suite) as suite, min(quality) as quality, min(position) as position,
    avg(score) as score, count(score) as scored_cases, count(*) as cases,
    sum(planned) as planned, sum(scored) as scored, sum(skipped) as skipped, sum(unavailable) as unavailable,
    sum(error) as error, sum(pending) as pending,
    avg(points / nullif(scored + error + pending, 0)) as lowest,
    avg((points + error + pending) / nullif(scored + error + pending, 0)) as highest
from (
    select run_id, category, min(suite) as suite, min(quality) as quality, min(position) as position,
        avg(iif(outcome = 'scored', score, null)) as score, total(iif(outcome = 'scored', score, 0)) as points,
        count(*) as planned, sum(outcome = 'scored') as scored, sum(outcome = 'skipped') as skipped,
        sum(outcome = 'unavailable') as unavailable, sum(outcome = 'error') as error, sum(outcome = 'pending') as pending
    from trials group by run_id, category, origin, case_id
)
group by run_id, category;

-- The same, copied when a run ends, so that a list of runs reads no trials.
create table final_scores (
    run_id integer not null references runs (id),
    category text not null,
    suite text not null,
    quality integer not null,
    position integer not null,
    score real,
    scored_cases integer not null,
    cases integer not null,
    planned integer not null,
    scored integer not null,
    skipped integer not null,
    unavailable integer not null,
    error integer not null,
    pending integer not null,
    lowest real,
    highest real,
    primary key (run_id, category)
);

create view results as
select trials.run_id, runs.model, runs.suite, category, case_id, repeat, outcome, score, reason,
    cast(prompts.content as text) as prompt, cast(replies.content as text) as raw_reply,
    seconds, first_token_seconds, tokens_per_second, contended_by
from trials
join runs on runs.id = trials.run_id
left join requests on requests.id = trials.request_id
left join blobs as prompts on prompts.digest = trials.prompt
left join blobs as replies on replies.digest = requests.reply;

create view run_scores as
select runs.id, model, runs.suite, status, round(10 * avg(iif(quality, score, null)), 2) as out_of_ten,
    runs.planned, sum(scored) as scored, sum(skipped) as skipped, sum(unavailable) as unavailable,
    sum(category_scores.error) as errors, sum(pending) as pending, started_by, created_at
from runs left join category_scores on run_id = runs.id
group by runs.id
