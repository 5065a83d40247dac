// The little that the store needs of SQLite or PostgreSQL. Every statement is a literal that both
// understand, and all else reaches it as the parameters $1, $2 and so on.
#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace orrery::server {

/// Nothing is known of a commit that throws this. The text has no password in it.
class StoreError : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    /// It is down, or too slow.
    away,
    /// The transaction met another, and has been undone.
    conflict,
    /// Waiting will not help.
    unusable,
  };

  explicit StoreError(const std::string& why, Kind kind = Kind::away)
      : std::runtime_error(why), kind_(kind) {}

  [[nodiscard]] Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

/// It can be made only at compile time, so no user's text can be in it.
struct Sql {
  consteval Sql(const char* statement) : text(statement) {}

  const char* text;
};

using SqlValue = std::variant<std::int64_t, std::string_view>;

/// A null is empty, and counts as 0.
struct SqlRow {
  [[nodiscard]] const std::string& text(std::size_t column) const { return columns.at(column); }
  template <std::integral T = std::uint64_t>
  [[nodiscard]] T number(std::size_t column) const {
    return static_cast<T>(std::strtoll(text(column).c_str(), nullptr, 10));
  }

  std::vector<std::string> columns;
};

/// One connection, for one thread. Each call may throw StoreError.
class Database {
 public:
  Database() = default;
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  virtual ~Database() = default;

  template <class... Values>
  std::vector<SqlRow> run(Sql sql, const Values&... values) {
    const std::vector<SqlValue> parameters{value_of(values)...};
    return execute(sql, parameters);
  }

  /// Runs the work in a transaction, and again if that met another. A row that it has written is
  /// locked until the end.
  template <class Work>
  auto transact(const Work& work) {
    constexpr int most_tries = 5;
    for (int tries = 1;; ++tries) {
      begin();
      try {
        return commit_after(work);
      } catch (const StoreError& error) {
        if (error.kind() != StoreError::Kind::conflict || tries == most_tries) {
          throw;
        }
        run("ROLLBACK");
      }
    }
  }

  /// The store's clock, which all servers share, in milliseconds since 1970.
  virtual std::int64_t now() = 0;
  /// Keeps out any other that would change the schema, until the transaction ends.
  virtual void lock_schema() = 0;
  /// Whether JSON has a type of its own, and is not just text.
  [[nodiscard]] virtual bool has_json_type() const = 0;

 protected:
  virtual void begin() = 0;
  virtual std::vector<SqlRow> execute(Sql sql, std::span<const SqlValue> parameters) = 0;

 private:
  static SqlValue value_of(std::string_view text) { return text; }
  static SqlValue value_of(std::integral auto number) { return static_cast<std::int64_t>(number); }

  template <class Work>
  auto commit_after(const Work& work) {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      run("COMMIT");
    } else {
      auto result = work();
      run("COMMIT");
      return result;
    }
  }
};

/// In a data directory, unless the servers share another.
inline constexpr std::string_view store_file = "store.sqlite";

struct StoreAddress {
  /// Takes a PostgreSQL URL, or the path of a SQLite file. Throws InputError.
  static StoreAddress parse(const std::string& text);

  /// For people, so it has no password.
  [[nodiscard]] std::string description() const;

  bool postgres = false;
  /// Empty for SQLite in memory.
  std::string text{};
};

/// No call waits much longer than `patience`. A connection that has thrown is good for nothing
/// more.
std::unique_ptr<Database> open_sqlite(const std::string& path, std::chrono::milliseconds patience);
std::unique_ptr<Database> open_postgres(const std::string& url, std::chrono::milliseconds patience);
/// Opens either, and brings its schema up to date.
std::unique_ptr<Database> open_store(const StoreAddress& address,
                                     std::chrono::milliseconds patience);

}  // namespace orrery::server
