// The store's tables, and opening it. docs/matches.md says which of them others may read. To change
// one, add a step to `upgrade_schema` and raise `schema_version`.
#include <array>

#include <fmt/format.h>

#include "base/input_error.hpp"
#include "store/database.hpp"

namespace orrery::server {
namespace {

constexpr std::int64_t schema_version = 1;

// Times are the store's, in milliseconds. No column is ever null.
constexpr auto first_schema = std::to_array<Sql>({
    R"(CREATE TABLE orrery_servers (
         id TEXT PRIMARY KEY, expires BIGINT NOT NULL,
         host TEXT NOT NULL, port BIGINT NOT NULL, http_port BIGINT NOT NULL, url TEXT NOT NULL,
         queues TEXT NOT NULL, load BIGINT NOT NULL, room BIGINT NOT NULL))",
    R"(CREATE TABLE orrery_worlds (
         name TEXT NOT NULL, server TEXT NOT NULL, state TEXT NOT NULL,
         since BIGINT NOT NULL DEFAULT 0, detail TEXT NOT NULL DEFAULT '',
         queue TEXT NOT NULL DEFAULT '', code TEXT NOT NULL DEFAULT '',
         capacity BIGINT NOT NULL DEFAULT 0, players BIGINT NOT NULL DEFAULT 0,
         locked BIGINT NOT NULL DEFAULT 0, saved BIGINT NOT NULL DEFAULT 0,
         PRIMARY KEY (name, server)))",
    "CREATE INDEX orrery_worlds_by_server ON orrery_worlds (server, state)",
    "CREATE INDEX orrery_worlds_with_room ON orrery_worlds (queue) "
    "WHERE locked = 0 AND players < capacity",
    "CREATE INDEX orrery_worlds_by_code ON orrery_worlds (code) WHERE code <> ''",
    R"(CREATE TABLE orrery_tickets (
         hash TEXT PRIMARY KEY, queue TEXT NOT NULL, account TEXT NOT NULL,
         server TEXT NOT NULL DEFAULT '', since BIGINT NOT NULL DEFAULT 0,
         party TEXT NOT NULL DEFAULT '', party_size BIGINT NOT NULL DEFAULT 1,
         code TEXT NOT NULL DEFAULT '', wanted TEXT NOT NULL DEFAULT '',
         world TEXT NOT NULL DEFAULT '', expires BIGINT NOT NULL DEFAULT 0,
         problem BIGINT NOT NULL DEFAULT 0))",
    "CREATE INDEX orrery_tickets_by_server ON orrery_tickets (server)",
    "CREATE INDEX orrery_tickets_by_world ON orrery_tickets (world, queue)",
    "CREATE INDEX orrery_tickets_by_account ON orrery_tickets (account) WHERE account <> ''",
    R"(CREATE TABLE orrery_leases (
         account TEXT PRIMARY KEY, fence BIGINT NOT NULL DEFAULT 0,
         server TEXT NOT NULL DEFAULT '', world TEXT NOT NULL DEFAULT '',
         tick BIGINT NOT NULL DEFAULT 0, wanted BIGINT NOT NULL DEFAULT 0))",
    R"(CREATE TABLE orrery_recalls (
         server TEXT NOT NULL, account TEXT NOT NULL, fence BIGINT NOT NULL, world TEXT NOT NULL,
         PRIMARY KEY (server, account, fence)))",
    R"(CREATE TABLE orrery_profiles (
         account TEXT NOT NULL, component TEXT NOT NULL, value TEXT NOT NULL, parcel TEXT NOT NULL,
         PRIMARY KEY (account, component)))",
    R"(CREATE TABLE orrery_transfers (
         account TEXT PRIMARY KEY, origin TEXT NOT NULL, destination TEXT NOT NULL,
         secret TEXT NOT NULL, old_secret TEXT NOT NULL, last_command BIGINT NOT NULL,
         since BIGINT NOT NULL, parcel TEXT NOT NULL))",
    "CREATE INDEX orrery_transfers_by_secret ON orrery_transfers (secret)",
    "CREATE INDEX orrery_transfers_by_old_secret ON orrery_transfers (old_secret)",
    R"(CREATE TABLE orrery_results (
         id TEXT PRIMARY KEY, finished BIGINT NOT NULL, world TEXT NOT NULL, queue TEXT NOT NULL,
         scene TEXT NOT NULL, reason TEXT NOT NULL, result TEXT NOT NULL))",
    "CREATE TABLE orrery_locks (name TEXT PRIMARY KEY)",
});

void upgrade_schema(Database& database) {
  database.lock_schema();
  database.run("CREATE TABLE IF NOT EXISTS orrery_schema (version BIGINT NOT NULL)");
  const auto found =
      database.run("SELECT max(version) FROM orrery_schema").at(0).number<std::int64_t>(0);
  if (found > schema_version) {
    throw StoreError(fmt::format("its schema has version {}, and this server knows only up to {}",
                                 found, schema_version),
                     StoreError::Kind::unusable);
  }
  if (found < 1) {
    for (const Sql statement : first_schema) {
      database.run(statement);
    }
    if (database.has_json_type()) {
      database.run("ALTER TABLE orrery_profiles ALTER value TYPE json USING CAST(value AS json)");
      database.run("ALTER TABLE orrery_results ALTER result TYPE json USING CAST(result AS json)");
    }
    database.run("INSERT INTO orrery_schema VALUES (1)");
  }
}

}  // namespace

StoreAddress StoreAddress::parse(const std::string& text) {
  if (text.starts_with("postgresql://") || text.starts_with("postgres://")) {
    return {true, text};
  }
  const bool prefixed = text.starts_with("sqlite:");
  std::string path = prefixed ? text.substr(text.starts_with("sqlite://") ? 9 : 7) : text;
  // Such a one must not become the name of a file, nor be shown.
  if (path.empty() || path.starts_with(':') || path.find("://") != std::string::npos ||
      (!prefixed && path.find_first_of("=@\"'\n") != std::string::npos)) {
    throw InputError(
        "the store's address must be postgresql://USER:PASSWORD@HOST/DATABASE or sqlite:PATH, with "
        "no quotes around it");
  }
  return {false, std::move(path)};
}

std::string StoreAddress::description() const {
  if (postgres) {
    return "PostgreSQL";
  }
  return text.empty() ? "SQLite in memory" : "SQLite in " + text;
}

std::unique_ptr<Database> open_store(const StoreAddress& address,
                                     std::chrono::milliseconds patience) {
  std::unique_ptr<Database> database = address.postgres ? open_postgres(address.text, patience)
                                                        : open_sqlite(address.text, patience);
  database->transact([&] { upgrade_schema(*database); });
  return database;
}

}  // namespace orrery::server
