"""The schema, as numbered steps. A released step is never edited: add another.

A command can migrate the file under an older gateway, so never widen a table that is filled by
position.
"""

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
    """
    ALTER TABLE approvals ADD COLUMN cause TEXT;
    CREATE TABLE inbox_noticed (
        channel TEXT NOT NULL,
        message_id TEXT NOT NULL,
        noticed_ms INTEGER NOT NULL,
        PRIMARY KEY (channel, message_id),
        FOREIGN KEY (channel, message_id) REFERENCES inbox ON DELETE CASCADE
    ) WITHOUT ROWID;
    CREATE TABLE run_messages_noticed (
        channel TEXT NOT NULL,
        ref TEXT NOT NULL,
        noticed_ms INTEGER NOT NULL,
        PRIMARY KEY (channel, ref),
        FOREIGN KEY (channel, ref) REFERENCES run_messages ON DELETE CASCADE
    ) WITHOUT ROWID;
    ALTER TABLE notes ADD COLUMN topic TEXT;
    ALTER TABLE notes ADD COLUMN urgent INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE notes ADD COLUMN listing_at INTEGER;
    ALTER TABLE prompts ADD COLUMN summarised TEXT;
    ALTER TABLE channels ADD COLUMN summary_ms INTEGER;
    ALTER TABLE channels ADD COLUMN awaiting TEXT;
    """,
    """
    ALTER TABLE approvals ADD COLUMN rules TEXT NOT NULL DEFAULT '[]';
    CREATE TABLE synced_features (
        device_id TEXT NOT NULL REFERENCES devices ON DELETE CASCADE,
        feature TEXT NOT NULL,
        PRIMARY KEY (device_id, feature)
    ) WITHOUT ROWID;
    CREATE TABLE rule_lists (
        device_id TEXT PRIMARY KEY REFERENCES devices ON DELETE CASCADE,
        total INTEGER NOT NULL,
        unreadable INTEGER NOT NULL
    );
    CREATE TABLE rules (
        device_id TEXT NOT NULL REFERENCES rule_lists ON DELETE CASCADE,
        id TEXT NOT NULL,
        rule TEXT NOT NULL,
        PRIMARY KEY (device_id, id)
    );
    CREATE TABLE rule_removals (
        key TEXT PRIMARY KEY,
        device_id TEXT NOT NULL REFERENCES devices ON DELETE CASCADE,
        rule TEXT NOT NULL,
        channel TEXT,
        until_ms INTEGER NOT NULL
    );
    """,
    """
    CREATE TABLE stalls (
        approval_id TEXT NOT NULL REFERENCES approvals ON DELETE CASCADE,
        channel TEXT NOT NULL REFERENCES channels ON DELETE CASCADE,
        session_id TEXT NOT NULL,
        due_ms INTEGER NOT NULL,
        PRIMARY KEY (approval_id, channel)
    ) WITHOUT ROWID;
    CREATE INDEX stalls_by_time ON stalls (channel, due_ms);
    CREATE TABLE stall_notices (
        channel TEXT NOT NULL REFERENCES channels ON DELETE CASCADE,
        session_id TEXT NOT NULL,
        told_ms INTEGER NOT NULL,
        PRIMARY KEY (channel, session_id)
    ) WITHOUT ROWID;
    CREATE INDEX stall_notices_by_time ON stall_notices (channel, told_ms);
    """,
    """
    CREATE TABLE continuations (
        key TEXT PRIMARY KEY,
        device_id TEXT NOT NULL REFERENCES devices ON DELETE CASCADE,
        wanted TEXT NOT NULL,
        channel TEXT NOT NULL,
        until_ms INTEGER NOT NULL
    );
    CREATE TABLE terminal_turns (
        device_id TEXT NOT NULL REFERENCES devices ON DELETE CASCADE,
        project_id TEXT NOT NULL,
        ended_at TEXT NOT NULL,
        PRIMARY KEY (device_id, project_id)
    ) WITHOUT ROWID;
    """,
    """
    ALTER TABLE approvals ADD COLUMN selections TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE prompts ADD COLUMN earlier TEXT NOT NULL DEFAULT '[]';
    CREATE TABLE answer_selections (
        approval_id TEXT PRIMARY KEY REFERENCES answers ON DELETE CASCADE,
        given TEXT NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE answered_questions (
        approval_id TEXT NOT NULL,
        channel TEXT NOT NULL,
        place INTEGER NOT NULL,
        ref TEXT NOT NULL,
        is_edited INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (approval_id, channel, place),
        FOREIGN KEY (approval_id, channel) REFERENCES prompts ON DELETE CASCADE
    ) WITHOUT ROWID;
    CREATE INDEX answered_questions_by_ref ON answered_questions (channel, ref);
    CREATE INDEX answered_questions_stale ON answered_questions (channel) WHERE NOT is_edited;
    CREATE TABLE untold_expiries (
        approval_id TEXT PRIMARY KEY REFERENCES approvals ON DELETE CASCADE,
        was_away INTEGER NOT NULL
    ) WITHOUT ROWID;
    """,
    """
    CREATE TABLE run_talk (
        channel TEXT PRIMARY KEY REFERENCES channels ON DELETE CASCADE,
        at_ms INTEGER NOT NULL
    ) WITHOUT ROWID;
    """,
    """
    CREATE TABLE subscriptions (
        channel TEXT NOT NULL REFERENCES channels ON DELETE CASCADE,
        id TEXT NOT NULL,
        session BLOB NOT NULL,
        name TEXT NOT NULL,
        address TEXT NOT NULL,
        added_ms INTEGER NOT NULL,
        csrf TEXT NOT NULL,
        lost TEXT,
        PRIMARY KEY (channel, id),
        UNIQUE (channel, session)
    );
    """,
    """
    CREATE TABLE asides (
        channel TEXT NOT NULL REFERENCES channels ON DELETE CASCADE,
        kind TEXT NOT NULL,
        at_ms INTEGER NOT NULL,
        PRIMARY KEY (channel, kind)
    ) WITHOUT ROWID;
    INSERT INTO asides SELECT kind, 'summary', summary_ms FROM channels WHERE summary_ms NOT NULL;
    INSERT INTO asides SELECT channel, 'notice', max(told_ms) FROM stall_notices GROUP BY channel;
    INSERT INTO asides SELECT channel, 'run_talk', at_ms FROM run_talk;
    CREATE TABLE presence (
        device_id TEXT PRIMARY KEY REFERENCES devices ON DELETE CASCADE,
        state TEXT NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE kept_orders (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        device_id TEXT NOT NULL REFERENCES devices ON DELETE CASCADE,
        wish TEXT NOT NULL,
        channel TEXT,
        kept_ms INTEGER NOT NULL,
        may_have_arrived INTEGER NOT NULL,
        is_offered INTEGER NOT NULL DEFAULT 0
    );
    """,
    """
    CREATE INDEX approvals_by_project ON approvals (json_extract(prompt, '$.projectName'));
    CREATE TABLE steps (
        approval_id TEXT NOT NULL REFERENCES approvals ON DELETE CASCADE,
        kind TEXT NOT NULL,
        at_ms INTEGER NOT NULL,
        channel TEXT NOT NULL,
        browser TEXT NOT NULL,
        PRIMARY KEY (approval_id, kind, channel)
    ) WITHOUT ROWID;
    INSERT INTO steps SELECT approval_id, 'texted', sent_ms, channel, '' FROM prompts
        WHERE sent_ms NOT NULL;
    CREATE TABLE exchanges (
        session_id TEXT NOT NULL,
        key TEXT NOT NULL,
        state TEXT NOT NULL,
        text TEXT NOT NULL,
        at TEXT,
        channel TEXT,
        place INTEGER NOT NULL,
        PRIMARY KEY (session_id, key)
    );
    CREATE INDEX exchanges_in_order ON exchanges (session_id, place);
    """,
    """
    ALTER TABLE kept_orders ADD COLUMN is_underway INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE overdue (key TEXT PRIMARY KEY) WITHOUT ROWID;
    """,
    """
    CREATE INDEX approvals_by_code ON approvals (code, ends_ms) WHERE code IS NOT NULL;
    CREATE INDEX approvals_questions ON approvals (ends_ms)
        WHERE instr(prompt, '"inquiry":{"kind":"question"');
    CREATE INDEX projects_by_id ON projects (id);
    CREATE INDEX devices_embedded ON devices (embedded) WHERE embedded;
    """,
    """
    CREATE TABLE latest_heads (
        device_id TEXT PRIMARY KEY REFERENCES devices ON DELETE CASCADE,
        seq INTEGER NOT NULL,
        hash TEXT NOT NULL,
        at_ms INTEGER NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE earlier_heads (
        device_id TEXT PRIMARY KEY REFERENCES devices ON DELETE CASCADE,
        heads TEXT NOT NULL
    );
    """,
)
