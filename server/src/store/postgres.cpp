// The store in PostgreSQL. libpq's blocking calls would wait for ever on a database that is frozen
// or cut off, so this waits on the socket itself.
#include <array>

#include <libpq-fe.h>
#include <poll.h>

#include "base/clock.hpp"
#include "store/database.hpp"

namespace orrery::server {
namespace {

std::string first_line(const char* message) {
  const std::string text = message != nullptr ? message : "";
  return text.substr(0, text.find('\n'));
}

class Postgres final : public Database {
 public:
  Postgres(const std::string& url, std::chrono::milliseconds patience) : patience_(patience) {
    // The message would quote the URL, with its password.
    PQconninfoOption* parsed = PQconninfoParse(url.c_str(), nullptr);
    if (parsed == nullptr) {
      throw StoreError("its address is no valid PostgreSQL URL", StoreError::Kind::unusable);
    }
    PQconninfoFree(parsed);
    const std::array<const char*, 5> keys{"connect_timeout", "fallback_application_name", "dbname",
                                          "client_encoding", nullptr};
    const std::array<const char*, 5> values{"2", "orrery", url.c_str(), "UTF8", nullptr};
    connection_.reset(PQconnectdbParams(keys.data(), values.data(), 1));
    if (PQstatus(connection_.get()) != CONNECTION_OK) {
      fail();
    }
    PQsetnonblocking(connection_.get(), 1);
    PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
  }

  // A server that freezes in a transaction must not keep its locks for as long as others will wait.
  void set_up() {
    run("SELECT set_config('statement_timeout', $1, false), "
        "set_config('idle_in_transaction_session_timeout', $2, false)",
        patience_.count(), patience_.count() / 2);
  }

  std::int64_t now() override {
    return run("SELECT CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)")
        .at(0)
        .number<std::int64_t>(0);
  }
  // The number spells "orrery".
  void lock_schema() override { run("SELECT pg_advisory_xact_lock(122537336205945)"); }
  [[nodiscard]] bool has_json_type() const override { return true; }

 protected:
  void begin() override { run("BEGIN ISOLATION LEVEL READ COMMITTED"); }

  std::vector<SqlRow> execute(Sql sql, std::span<const SqlValue> parameters) override {
    std::vector<std::string> texts;
    std::vector<const char*> pointers;
    texts.reserve(parameters.size());
    for (const SqlValue& value : parameters) {
      const auto* text = std::get_if<std::string_view>(&value);
      texts.push_back(text != nullptr ? std::string(*text)
                                      : std::to_string(std::get<std::int64_t>(value)));
      pointers.push_back(texts.back().c_str());
    }
    const TimePoint deadline = Clock::now() + patience_;
    if (PQsendQueryParams(connection_.get(), sql.text, static_cast<int>(pointers.size()), nullptr,
                          pointers.data(), nullptr, nullptr, 0) == 0) {
      fail();
    }
    const Result result = next_result(deadline);
    while (next_result(deadline)) {
    }
    return rows_of(result.get());
  }

 private:
  using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

  Result next_result(TimePoint deadline) {
    PGconn* connection = connection_.get();
    while (true) {
      const int unsent = PQflush(connection);
      if (unsent < 0) {
        fail();
      }
      if (unsent == 0 && PQisBusy(connection) == 0) {
        return {PQgetResult(connection), PQclear};
      }
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
      pollfd socket{PQsocket(connection), static_cast<short>(POLLIN | (unsent != 0 ? POLLOUT : 0)),
                    0};
      if (poll(&socket, 1, static_cast<int>(std::max<std::int64_t>(left.count(), 0))) == 0) {
        throw StoreError("it has not answered for " + std::to_string(patience_.count()) + " ms");
      }
      if (PQconsumeInput(connection) == 0) {
        fail();
      }
    }
  }

  std::vector<SqlRow> rows_of(const PGresult* result) const {
    if (const ExecStatusType status = PQresultStatus(result);
        status != PGRES_TUPLES_OK && status != PGRES_COMMAND_OK) {
      const std::string state = first_line(PQresultErrorField(result, PG_DIAG_SQLSTATE));
      if (state.empty()) {
        fail();
      }
      // Class 40 is for deadlocks and failures to serialise.
      throw StoreError(
          first_line(PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY)),
          state.starts_with("40") ? StoreError::Kind::conflict : StoreError::Kind::away);
    }
    std::vector<SqlRow> rows;
    for (int index = 0; index < PQntuples(result); ++index) {
      SqlRow& row = rows.emplace_back();
      for (int column = 0; column < PQnfields(result); ++column) {
        row.columns.emplace_back(PQgetvalue(result, index, column));
      }
    }
    return rows;
  }

  [[noreturn]] void fail() const {
    throw StoreError(first_line(PQerrorMessage(connection_.get())));
  }

  std::chrono::milliseconds patience_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, PQfinish};
};

}  // namespace

std::unique_ptr<Database> open_postgres(const std::string& url,
                                        std::chrono::milliseconds patience) {
  auto database = std::make_unique<Postgres>(url, patience);
  database->set_up();
  return database;
}

}  // namespace orrery::server
