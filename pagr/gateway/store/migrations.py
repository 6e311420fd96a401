"""The schema, as numbered steps. A released step is never edited: add another."""

MIGRATIONS = (
    """
    CREATE TABLE gateway (
        id INTEGER PRIMARY KEY CHECK (id = 1),
        user_id TEXT NOT NULL,
        signing_seed BLOB NOT NULL,
        settings TEXT NOT NULL,
        settings_revision INTEGER NOT NULL,
        boot TEXT,
        boot_ms INTEGER,
        password_hash TEXT,
        last_code INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE passkeys (
        id BLOB PRIMARY KEY,
        public_key BLOB NOT NULL,
        sign_count INTEGER NOT NULL,
        site TEXT NOT NULL,
        name TEXT NOT NULL,
        added_ms INTEGER NOT NULL
    );
    CREATE TABLE tokens (
        purpose TEXT NOT NULL,
        digest BLOB NOT NULL,
        until_ms INTEGER NOT NULL,
        PRIMARY KEY (purpose, digest)
    ) WITHOUT ROWID;
    CREATE TABLE attempts (id INTEGER PRIMARY KEY, purpose TEXT NOT NULL, at_ms INTEGER NOT NULL);
    CREATE TABLE pairings (
        id TEXT PRIMARY KEY,
        code TEXT NOT NULL,
        name TEXT NOT NULL,
        public_key TEXT NOT NULL,
        until_ms INTEGER NOT NULL,
        device_id TEXT
    );
    CREATE TABLE devices (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        public_key TEXT NOT NULL,
        embedded INTEGER NOT NULL,
        synced_revision INTEGER NOT NULL DEFAULT 0,
        revoked INTEGER NOT NULL DEFAULT 0,
        seen_ms INTEGER
    );
    CREATE TABLE removals (
        device_id TEXT NOT NULL REFERENCES devices ON DELETE CASCADE,
        project_id TEXT NOT NULL,
        idempotency_key TEXT NOT NULL,
        PRIMARY KEY (device_id, project_id)
    );
    CREATE TABLE projects (
        device_id TEXT NOT NULL REFERENCES devices ON DELETE CASCADE,
        id TEXT NOT NULL,
        name TEXT NOT NULL,
        project TEXT NOT NULL,
        PRIMARY KEY (device_id, id)
    );
    CREATE INDEX projects_by_name ON projects (name);
    CREATE TABLE approvals (
        id TEXT PRIMARY KEY,
        device_id TEXT NOT NULL,
        prompt TEXT NOT NULL,
        tier TEXT NOT NULL,
        code INTEGER,
        seen_ms INTEGER NOT NULL,
        ends_ms INTEGER NOT NULL,
        outcome TEXT,
        decided_by TEXT,
        delivery TEXT,
        receipt TEXT,
        origin TEXT
    );
    CREATE INDEX approvals_pending ON approvals (device_id) WHERE outcome IS NULL;
    CREATE INDEX approvals_by_end ON approvals (ends_ms);
    CREATE INDEX approvals_coded ON approvals (ends_ms, code) WHERE code IS NOT NULL;
    CREATE TABLE answers (
        approval_id TEXT PRIMARY KEY REFERENCES approvals,
        idempotency_key TEXT NOT NULL,
        decision TEXT NOT NULL,
        via TEXT NOT NULL,
        channel TEXT,
        message TEXT,
        acked INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX answers_unacked ON answers (approval_id) WHERE NOT acked;
    CREATE TABLE channels (
        kind TEXT PRIMARY KEY,
        config TEXT NOT NULL,
        person TEXT,
        link_code TEXT,
        link_until_ms INTEGER,
        cursor TEXT,
        question TEXT,
        draft TEXT,
        linked_ms INTEGER NOT NULL DEFAULT 0,
        opted_out INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE prompts (
        channel TEXT NOT NULL REFERENCES channels ON DELETE CASCADE,
        approval_id TEXT NOT NULL REFERENCES approvals,
        due_ms INTEGER,
        tried INTEGER NOT NULL DEFAULT 0,
        ref TEXT,
        sent_ms INTEGER,
        service_ms INTEGER,
        replied INTEGER,
        edit_ms INTEGER,
        part_refs TEXT NOT NULL DEFAULT '',
        in_doubt INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (approval_id, channel)
    );
    CREATE INDEX prompts_unsent ON prompts (channel, due_ms) WHERE due_ms IS NOT NULL;
    CREATE INDEX prompts_stale ON prompts (channel, edit_ms) WHERE edit_ms IS NOT NULL;
    CREATE INDEX prompts_by_ref ON prompts (channel, ref);
    CREATE TABLE notes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        channel TEXT NOT NULL REFERENCES channels ON DELETE CASCADE,
        text TEXT NOT NULL,
        until_ms INTEGER NOT NULL,
        parts_sent INTEGER NOT NULL DEFAULT 0,
        session_id TEXT
    );
    CREATE TABLE runs (
        id TEXT PRIMARY KEY,
        project_id TEXT NOT NULL,
        provider TEXT NOT NULL,
        active INTEGER NOT NULL,
        begun INTEGER NOT NULL,
        device_id TEXT NOT NULL,
        channel TEXT,
        session TEXT NOT NULL,
        told_turn INTEGER NOT NULL
    );
    CREATE INDEX runs_by_project ON runs (device_id, project_id);
    CREATE INDEX runs_active ON runs (active);
    CREATE TABLE run_orders (
        key TEXT PRIMARY KEY,
        device_id TEXT NOT NULL,
        session_id TEXT NOT NULL,
        verb TEXT NOT NULL,
        instruction TEXT NOT NULL,
        channel TEXT,
        until_ms INTEGER NOT NULL
    );
    CREATE TABLE run_messages (
        channel TEXT NOT NULL REFERENCES channels ON DELETE CASCADE,
        ref TEXT NOT NULL,
        session_id TEXT NOT NULL,
        PRIMARY KEY (channel, ref)
    ) WITHOUT ROWID;
    CREATE TABLE inbox (
        channel TEXT NOT NULL REFERENCES channels ON DELETE CASCADE,
        message_id TEXT NOT NULL,
        PRIMARY KEY (channel, message_id)
    ) WITHOUT ROWID;
    """,
)
