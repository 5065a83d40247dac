// The store as a SQLite file, which servers on one machine may share, or in memory.
#include <map>
#include <thread>

#include <sqlite3.h>

#include "store/database.hpp"

namespace orrery::server {
namespace {

class Sqlite final : public Database {
 public:
  Sqlite(const std::string& path, std::chrono::milliseconds patience) : patience_(patience) {
    sqlite3* opened = nullptr;
    const int code = sqlite3_open(path.empty() ? ":memory:" : path.c_str(), &opened);
    connection_.reset(opened);
    if (code != SQLITE_OK) {
      fail(code);
    }
    sqlite3_busy_handler(opened, wait_for_lock, this);
  }

  void set_up() {
    run("PRAGMA journal_mode = WAL");
    run("PRAGMA synchronous = FULL");
  }

  std::int64_t now() override {
    const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
    return std::chrono::duration_cast<std::chrono::milliseconds>(since_1970).count();
  }
  // A transaction has the whole file.
  void lock_schema() override {}
  [[nodiscard]] bool has_json_type() const override { return false; }

 protected:
  void begin() override { run("BEGIN IMMEDIATE"); }

  std::vector<SqlRow> execute(Sql sql, std::span<const SqlValue> parameters) override {
    sqlite3_stmt* statement = prepared(sql);
    for (int place = 1; place <= sqlite3_bind_parameter_count(statement); ++place) {
      // SQLite numbers them as they first appear, and takes $2 for a name.
      const SqlValue& value =
          parameters[std::stoul(sqlite3_bind_parameter_name(statement, place) + 1) - 1];
      if (const auto* text = std::get_if<std::string_view>(&value)) {
        sqlite3_bind_text64(statement, place, text->empty() ? "" : text->data(), text->size(),
                            nullptr, SQLITE_UTF8);
      } else {
        sqlite3_bind_int64(statement, place, std::get<std::int64_t>(value));
      }
    }
    std::vector<SqlRow> rows;
    int code = sqlite3_step(statement);
    for (; code == SQLITE_ROW; code = sqlite3_step(statement)) {
      SqlRow& row = rows.emplace_back();
      for (int column = 0; column < sqlite3_column_count(statement); ++column) {
        const unsigned char* text = sqlite3_column_text(statement, column);
        row.columns.emplace_back(text != nullptr ? reinterpret_cast<const char*>(text) : "");
      }
    }
    sqlite3_reset(statement);
    if (code != SQLITE_DONE) {
      fail(code);
    }
    return rows;
  }

 private:
  // SQLite's own handler sleeps for up to 100 ms at a time, in which a busy neighbour would always
  // have the lock again.
  static int wait_for_lock(void* self, int tries) {
    constexpr std::chrono::milliseconds step{1};
    std::this_thread::sleep_for(step);
    return tries * step < static_cast<Sqlite*>(self)->patience_ ? 1 : 0;
  }

  sqlite3_stmt* prepared(Sql sql) {
    auto found = statements_.find(sql.text);
    if (found == statements_.end()) {
      sqlite3_stmt* made = nullptr;
      if (const int code = sqlite3_prepare_v2(connection_.get(), sql.text, -1, &made, nullptr);
          code != SQLITE_OK) {
        fail(code);
      }
      found = statements_.try_emplace(sql.text, made, sqlite3_finalize).first;
    }
    return found->second.get();
  }

  [[noreturn]] void fail(int code) const {
    const bool unusable = code == SQLITE_NOTADB || code == SQLITE_CANTOPEN;
    throw StoreError(sqlite3_errmsg(connection_.get()),
                     unusable ? StoreError::Kind::unusable : StoreError::Kind::away);
  }

  std::chrono::milliseconds patience_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> connection_{nullptr, sqlite3_close};
  std::map<const char*, std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>> statements_;
};

}  // namespace

std::unique_ptr<Database> open_sqlite(const std::string& path, std::chrono::milliseconds patience) {
  auto database = std::make_unique<Sqlite>(path, patience);
  database->set_up();
  return database;
}

}  // namespace orrery::server
