//! PostgreSQL, by COPY in one transaction.

use std::io::Write;
use std::sync::Mutex;

use postgres::Client;

use super::{column_type, connect};
use crate::base::error::{Error, Result};
use crate::base::sync::{self, lock};
use crate::engine::{Batch, Column, Table};
use crate::output::sql::catalog::{Database, ForeignKey};
use crate::output::sql::load::Load;
use crate::output::sql::table::{Dialect, SqlTable};
use crate::output::{Committed, Committing, Encoder, Output, Request};
use crate::value::Limit;
use crate::value::{Type, integer};

/// Rows gather until there are this many bytes, since each COPY costs a round trip.
const WAITING_BYTES: usize = 4 << 20;

impl From<postgres::Error> for Error {
    fn from(error: postgres::Error) -> Error {
        let Some(server) = error.as_db_error() else {
            let causes: Vec<_> =
                std::iter::successors(Some(&error as &dyn std::error::Error), |it| it.source())
                    .map(ToString::to_string)
                    .collect();
            return Error::new(crate::base::secrets::scrubbed(&format!(
                "PostgreSQL: {}",
                causes.join(": ")
            )));
        };
        let parts: Vec<_> = [Some(server.message()), server.detail(), server.where_()]
            .into_iter()
            .flatten()
            .collect();
        server
            .hint()
            .into_iter()
            .fold(Error::new(format!("PostgreSQL: {}", parts.join("; "))), Error::with_help)
    }
}

pub struct Postgres {
    state: Mutex<State>,
    load: Load,
    url: String,
}

struct State {
    client: Client,
    /// For each table, rows in COPY's text format.
    waiting: Vec<Vec<u8>>,
}

impl Database for Client {
    const DIALECT: Dialect = Dialect::Postgres;

    fn execute(&mut self, sql: &str) -> Result<u64> {
        Ok(Client::execute(self, sql, &[])?)
    }

    fn number(&mut self, query: &str) -> Result<i64> {
        Ok(self.query_one(query, &[])?.try_get(0)?)
    }

    fn execute_with(&mut self, sql: &str, texts: &[&str]) -> Result<()> {
        let parameters: Vec<_> = texts.iter().map(|text| text as _).collect();
        Client::execute(self, sql, &parameters)?;
        Ok(())
    }

    fn texts(&mut self, query: &str) -> Result<Vec<String>> {
        Ok(self.query(query, &[])?.iter().map(|row| row.try_get(0)).collect::<Result<_, _>>()?)
    }

    fn tables(&mut self, schema: Option<&str>) -> Result<Vec<String>> {
        let query = "SELECT relname::text FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
            WHERE nspname::text = $1 AND relkind IN ('r', 'p', 'v', 'f')";
        Ok(self.query(query, &[&schema])?.iter().map(|row| row.get(0)).collect())
    }

    /// A domain is reported as the type that it is made of, and every enum as `enum`.
    fn columns(&mut self, schema: Option<&str>, table: &str) -> Result<Vec<(String, String)>> {
        let query = "WITH RECURSIVE typed (name, type, modifier) AS (
                SELECT attname::text, atttypid, atttypmod FROM pg_attribute
                WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped
                UNION ALL SELECT name, typbasetype, typtypmod FROM typed JOIN pg_type ON pg_type.oid = type WHERE typtype = 'd')
            SELECT name, CASE typtype WHEN 'e' THEN 'enum' ELSE format_type(type, modifier) END
            FROM typed JOIN pg_type ON pg_type.oid = type WHERE typtype <> 'd'";
        let rows = self.query(query, &[&Dialect::Postgres.reference(schema, table)])?;
        Ok(rows.iter().map(|row| (row.get(0), row.get(1))).collect())
    }

    /// The copies that partitions have of their table's keys are left out.
    fn foreign_keys(&mut self, schema: Option<&str>) -> Result<Vec<ForeignKey>> {
        let query = "SELECT own_schema.nspname::text, own.relname::text, attname::text, other.relname::text
            FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
            JOIN pg_class own ON own.oid = conrelid JOIN pg_namespace own_schema ON own_schema.oid = own.relnamespace
            JOIN pg_class other ON other.oid = confrelid JOIN pg_namespace other_schema ON other_schema.oid = other.relnamespace
            WHERE contype = 'f' AND conparentid = 0 AND other_schema.nspname::text = $1";
        let key = |row: &postgres::Row| ForeignKey {
            from: Dialect::Postgres.reference(Some(row.get(0)), row.get(1)),
            table: (schema == Some(row.get(0))).then(|| row.get(1)),
            column: row.get(2),
            to: row.get(3),
        };
        Ok(self.query(query, &[&schema])?.iter().map(key).collect())
    }

    fn may_create_tables(&mut self, schema: Option<&str>) -> Result<bool> {
        Ok(self
            .query_one("SELECT has_schema_privilege($1::text, 'CREATE')", &[&schema])?
            .try_get(0)?)
    }
}

impl Postgres {
    pub fn open(url: &str, request: &Request) -> Result<Postgres> {
        let mut client = connect::connect(url)?;
        client.batch_execute("BEGIN ISOLATION LEVEL READ COMMITTED")?;
        let current: Option<String> =
            client.query_one("SELECT current_schema()::text", &[])?.get(0);
        let schema =
            request.options.schema.clone().or(current).unwrap_or_else(|| "public".to_owned());
        // Runs take turns, so that two never continue from the same `#id` or make the same table.
        client.execute(
            "SELECT pg_advisory_xact_lock(hashtext('rowsmith'), hashtext($1))",
            &[&schema],
        )?;
        // Asked first, because IF NOT EXISTS needs the right to create even when it does nothing.
        if client
            .query_opt("SELECT 1 FROM pg_namespace WHERE nspname::text = $1", &[&schema])?
            .is_none()
        {
            client.batch_execute(&format!("CREATE SCHEMA {}", Dialect::Postgres.quote(&schema)))?;
        }
        let load = Load::begin(&mut client, request, Some(&schema))?;
        Ok(Postgres {
            state: Mutex::new(State { client, waiting: vec![Vec::new(); request.tables.len()] }),
            load,
            url: url.to_owned(),
        })
    }
}

impl State {
    /// Parents go first, for the foreign keys.
    fn send(&mut self, load: &Load) -> Result<()> {
        for (at, rows) in self.waiting.iter_mut().enumerate().filter(|(_, rows)| !rows.is_empty()) {
            let mut copy =
                self.client.copy_in(&format!("COPY {} FROM STDIN", load.destination(at)))?;
            rows.chunks(256 << 10)
                .try_for_each(|piece| copy.write_all(piece))
                .map_err(|error| Error::new(format!("PostgreSQL: {error}")))?;
            copy.finish()?;
            rows.clear();
        }
        Ok(())
    }
}

impl Output for Postgres {
    fn limit(&self, table: &Table, column: &Column) -> Option<Limit> {
        let (at, place) = self.load.place_of(table, column)?;
        column_type::limit(&self.load.tables[at], place, self.load.existing[at][place].as_deref())
    }

    fn continue_counts(&self, counts: &mut [u64]) {
        self.load.continue_counts(counts);
    }

    fn encoder(&self) -> Box<dyn Encoder + '_> {
        let is_whole = |(column, existing): (&Column, &Option<String>)| {
            existing
                .as_deref()
                .map_or(column.ty == Type::Integer, |it| column_type::integer_range(it).is_some())
        };
        let whole = self
            .load
            .tables
            .iter()
            .zip(&self.load.existing)
            .map(|(table, existing)| {
                table.table.columns.iter().zip(existing).map(is_whole).collect()
            })
            .collect();
        Box::new(CopyEncoder {
            output: self,
            whole,
            buffers: vec![Vec::new(); self.load.tables.len()],
        })
    }

    fn commit(self: Box<Self>, run: &Committing) -> Result<Committed> {
        let mut state = sync::unwrap(self.state);
        state.send(&self.load)?;
        let committed = self.load.finish(&mut state.client, run)?;
        let transaction = state.client.number("SELECT txid_current()")?;
        run.control.begin_commit()?;
        let Err(error) = state.client.batch_execute("COMMIT") else { return Ok(committed) };
        // The connection may have broken after the server had committed.
        match was_committed(&self.url, transaction) {
            Some(true) => Ok(committed),
            Some(false) => Err(error.into()),
            None => Err(Error::from(error).with_help(format!(
                "whether the rows were loaded is unknown; before running again, ask the server: SELECT txid_status({transaction});"
            ))),
        }
    }
}

/// Asks on a new connection, for a few seconds if the server is restarting or has not yet noticed.
fn was_committed(url: &str, transaction: i64) -> Option<bool> {
    let query = format!("SELECT txid_status({transaction})");
    for wait in [100, 400, 1500, 3000, 0] {
        let status = connect::connect(url).and_then(|mut client| client.texts(&query));
        match status.unwrap_or_default().concat().as_str() {
            "committed" => return Some(true),
            "aborted" => return Some(false),
            _ => std::thread::sleep(std::time::Duration::from_millis(wait)),
        }
    }
    None
}

struct CopyEncoder<'a> {
    output: &'a Postgres,
    /// The columns of an integer type, which refuses `29.00`.
    whole: Vec<Vec<bool>>,
    buffers: Vec<Vec<u8>>,
}

impl Encoder for CopyEncoder<'_> {
    fn encode(&mut self, batch: &Batch) -> Result<()> {
        let (load, mut digits) = (&self.output.load, itoa::Buffer::new());
        for (at, SqlTable { table, .. }) in load.tables.iter().enumerate() {
            let (out, whole, takes_number) =
                (&mut self.buffers[at], &self.whole[at], load.takes_number(at));
            out.clear();
            for (cells, link) in batch.rows(table.index).zip(&batch.tables[table.index].links) {
                for (cell, is_whole) in cells.iter().zip(whole) {
                    match batch
                        .cell(*cell)
                        .map(|text| (text, is_whole.then(|| integer(text)).flatten()))
                    {
                        None => out.extend_from_slice(b"\\N"),
                        Some((_, Some(number))) => {
                            out.extend_from_slice(digits.format(number).as_bytes())
                        }
                        Some((text, None)) => escape(text, out),
                    }
                    out.push(b'\t');
                }
                match takes_number {
                    true => out.extend_from_slice(
                        digits
                            .format(batch.before[table.transaction] + u64::from(link.id))
                            .as_bytes(),
                    ),
                    false => out.truncate(out.len() - 1),
                }
                out.push(b'\n');
            }
        }
        Ok(())
    }

    fn write(&mut self, _: &Batch) -> Result<()> {
        let mut state = lock(&self.output.state);
        state
            .waiting
            .iter_mut()
            .zip(&self.buffers)
            .for_each(|(waiting, rows)| waiting.extend_from_slice(rows));
        if state.waiting.iter().map(Vec::len).sum::<usize>() > WAITING_BYTES {
            state.send(&self.output.load)
        } else {
            Ok(())
        }
    }
}

fn escape(text: &[u8], out: &mut Vec<u8>) {
    for piece in text.split_inclusive(|byte| matches!(byte, b'\\' | b'\t' | b'\n' | b'\r')) {
        out.extend_from_slice(piece);
        let letter = match piece[piece.len() - 1] {
            b'\\' => b'\\',
            b'\t' => b't',
            b'\n' => b'n',
            b'\r' => b'r',
            _ => return,
        };
        out.pop();
        out.extend_from_slice(&[b'\\', letter]);
    }
}
