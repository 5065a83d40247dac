// A few packed bytes can stand for a great many entities, so a client counts what a server makes
// it allocate, and refuses before it allocates.
#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <utility>

#include <orrery/protocol/error.hpp>

namespace orrery::protocol {

class MemoryBudget {
 public:
  /// A part of a budget, which is given back on destruction. With no budget it is unlimited.
  class Share {
   public:
    explicit Share(MemoryBudget* budget) : budget_(budget) {}
    Share(Share&& other) noexcept
        : budget_(other.budget_), bytes_(std::exchange(other.bytes_, 0)) {}
    Share& operator=(Share&& other) noexcept {
      std::swap(budget_, other.budget_);
      std::swap(bytes_, other.bytes_);
      return *this;
    }
    ~Share() { give_back(bytes_); }

    void take(std::size_t bytes) {
      if (budget_ != nullptr) {
        budget_->require(bytes);
        budget_->used_ += bytes;
        bytes_ += bytes;
      }
    }

    void give_back(std::size_t bytes) noexcept {
      if (budget_ != nullptr) {
        budget_->used_ -= bytes;
        bytes_ -= bytes;
      }
    }

   private:
    MemoryBudget* budget_;
    std::size_t bytes_ = 0;
  };

  explicit MemoryBudget(std::size_t limit = std::numeric_limits<std::size_t>::max())
      : limit_(limit) {}

  [[nodiscard]] std::size_t used() const { return used_; }

  /// Throws ProtocolError unless this much is free.
  void require(std::size_t bytes) const {
    if (bytes > limit_ - used_) {
      refuse();
    }
  }

 private:
  [[noreturn, gnu::cold]] void refuse() const {
    throw ProtocolError("the server's world needs more than this client's limit of " +
                            std::to_string(limit_) + " bytes",
                        Reason::too_large);
  }

  std::size_t limit_;
  std::size_t used_ = 0;
};

}  // namespace orrery::protocol
