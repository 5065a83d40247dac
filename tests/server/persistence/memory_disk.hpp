// A disk in memory that can fail or stall at any call, and knows what a power cut would leave.
#pragma once

#include <condition_variable>
#include <limits>
#include <map>
#include <mutex>
#include <set>
#include <system_error>

#include <orrery/ecs/random.hpp>

#include "persistence/disk.hpp"

namespace orrery::test {

/// It must outlive the disks that it gives. Any thread may use it.
class MemoryDisk {
 public:
  static constexpr std::size_t never = std::numeric_limits<std::size_t>::max();
  using Files = std::map<std::string, std::string>;

  explicit MemoryDisk(const Files& files = {}) {
    for (const auto& [name, bytes] : files) {
      names_[name] = std::make_shared<Content>(Content{bytes, bytes.size()});
    }
    synced_names_ = names_;
  }

  std::unique_ptr<server::Disk> open() { return std::make_unique<Handle>(*this); }

  /// Calls that change something are numbered from 0. Those from `first` up to `end` fail.
  void fail(std::size_t first, std::size_t end = never) {
    const std::scoped_lock lock(mutex_);
    first_failure_ = first;
    end_of_failures_ = end;
  }

  void stall(bool stalled) {
    const std::scoped_lock lock(mutex_);
    stalled_ = stalled;
    released_.notify_all();
  }

  [[nodiscard]] std::size_t calls() const {
    const std::scoped_lock lock(mutex_);
    return calls_;
  }

  [[nodiscard]] std::set<std::string> failed_calls() const {
    const std::scoped_lock lock(mutex_);
    return failed_;
  }

  /// What a process that was killed would leave.
  [[nodiscard]] Files files() const {
    const std::scoped_lock lock(mutex_);
    Files files;
    for (const auto& [name, content] : names_) {
      files[name] = content->bytes;
    }
    return files;
  }

  /// Of what was not synced, some part may be there, or zeros in its place.
  [[nodiscard]] Files after_power_cut(Random random) const {
    const std::scoped_lock lock(mutex_);
    Files files;
    for (const auto& [name, content] : random.chance(0.7F) ? synced_names_ : names_) {
      const auto unsynced = static_cast<std::uint32_t>(content->bytes.size() - content->synced);
      const std::size_t size = content->synced + random.below(unsynced + 1);
      files[name] = content->bytes.substr(0, random.chance(0.5F) ? size : content->synced);
      files[name].resize(size);
    }
    return files;
  }

 private:
  struct Content {
    std::string bytes{};
    std::size_t synced = 0;
    /// As on Linux, a later sync succeeds, but what the failed one was for is not written.
    bool sync_failed = false;
  };

  template <class Action, class OnFailure = void (*)()>
  void call(const std::string& kind, const Action& action, const OnFailure& on_failure = +[] {}) {
    std::unique_lock lock(mutex_);
    released_.wait(lock, [this] { return !stalled_; });
    if (const std::size_t number = calls_++;
        number >= first_failure_ && number < end_of_failures_) {
      failed_.insert(kind);
      on_failure();
      throw std::system_error(ENOSPC, std::generic_category(), "cannot " + kind);
    }
    action();
  }

  struct OpenFile final : server::File {
    OpenFile(MemoryDisk& owner, std::shared_ptr<Content> own)
        : disk(&owner), content(std::move(own)) {}

    void append(std::string_view bytes) override {
      disk->call(
          "write", [&] { content->bytes += bytes; },
          [&] { content->bytes += bytes.substr(0, bytes.size() / 2); });
    }
    void sync() override {
      disk->call(
          "sync", [&] { content->synced = content->sync_failed ? content->synced : size(); },
          [&] { content->sync_failed = true; });
    }
    [[nodiscard]] std::size_t size() const { return content->bytes.size(); }

    MemoryDisk* disk;
    std::shared_ptr<Content> content;
  };

  struct Handle final : server::Disk {
    explicit Handle(MemoryDisk& owner) : disk(&owner) {}

    [[nodiscard]] std::string path() const override { return "memory"; }
    std::vector<std::string> list() override {
      std::vector<std::string> names;
      for (const auto& [name, bytes] : disk->files()) {
        names.push_back(name);
      }
      return names;
    }
    std::string read(const std::string& name) override { return disk->files().at(name); }
    std::unique_ptr<server::File> create(const std::string& name) override {
      const auto content = std::make_shared<Content>();
      disk->call("create", [&] { disk->names_[name] = content; });
      return std::make_unique<OpenFile>(*disk, content);
    }
    void truncate(const std::string& name, std::uint64_t size) override {
      disk->call("truncate", [&] {
        disk->names_.at(name)->bytes.resize(size);
        disk->names_.at(name)->synced = size;
      });
    }
    void rename(const std::string& from, const std::string& to) override {
      disk->call("rename", [&] { disk->names_[to] = disk->names_.extract(from).mapped(); });
    }
    void remove(const std::string& name) override {
      disk->call("remove", [&] { disk->names_.erase(name); });
    }
    void sync() override {
      disk->call("sync the directory", [&] { disk->synced_names_ = disk->names_; });
    }

    MemoryDisk* disk;
  };

  mutable std::mutex mutex_;
  std::condition_variable released_;
  std::map<std::string, std::shared_ptr<Content>> names_;
  std::map<std::string, std::shared_ptr<Content>> synced_names_;
  std::size_t calls_ = 0;
  std::size_t first_failure_ = never;
  std::size_t end_of_failures_ = never;
  bool stalled_ = false;
  std::set<std::string> failed_;
};

}  // namespace orrery::test
