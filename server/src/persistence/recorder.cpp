#include "persistence/recorder.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/log.hpp"
#include "simulation/entry_applier.hpp"

namespace orrery::server {

Recorder::Recorder(Disk& disk, const RestorableSimulation& world, Lineage lineage,
                   const SaveOptions& options, Log& log, SaveThreads* threads)
    : world_(&world),
      lineage_(std::move(lineage)),
      options_(options),
      log_(&log),
      own_threads_(threads != nullptr ? nullptr : std::make_unique<SaveThreads>(1)),
      threads_(threads != nullptr ? threads : own_threads_.get()),
      writer_(disk, threads_->writing, lineage_.follows,
              std::chrono::milliseconds(options.sync_milliseconds), options.kept_checkpoints) {
  start_checkpoint(lineage_.follows.serial == 0);
  require_success();
  world.simulation().on_entry = [this](const Entry& entry) {
    encode_entry(tick(), entry, group_.entries);
    entry_tick_ = tick();
    // Whoever sent it is told to wait for the first tick that shows it.
    awaited_tick_ = tick() + 1;
  };
}

Recorder::~Recorder() { world_->simulation().on_entry = nullptr; }

std::uint64_t Recorder::tick() const { return world_->simulation().world().time().tick; }

bool Recorder::has_passed(double seconds, std::uint64_t since) const {
  return tick() > since &&
         static_cast<double>(tick() - since) >= seconds * world_->setup().world.tick_rate;
}

std::string Recorder::trouble() const {
  const std::scoped_lock lock(mutex_);
  return trouble_;
}

void Recorder::commit(TimePoint now) {
  hand_over(now);
  const DiskWriter::Status status = writer_.status();
  gap_ |= status.queued_bytes > 2 * options_.queue_bytes;
  judge(status, now);
  if (!job_.valid() && !status.saving) {
    start_what_is_due(status, now);
  }
}

void Recorder::hurry() {
  awaited_tick_ = std::max(awaited_tick_, tick());
  if (committed_tick_ == tick()) {
    writer_.hurry();
  }
}

void Recorder::set_paused(bool paused) {
  if (std::exchange(lineage_.paused, paused) != paused) {
    writer_.set_paused(paused);
  }
}

bool Recorder::saving_pause() const {
  return writer_.status().unsaved_pause.has_value() && trouble().empty();
}

void Recorder::hand_over(TimePoint now) {
  collect_hash();
  group_.reached = tick();
  segment_bytes_ += group_.entries.size();
  gap_ ? writer_.skip(group_.entries.size()) : writer_.append(group_, now);
  if (committed_tick_ < std::min(awaited_tick_, tick())) {
    writer_.hurry();
  }
  committed_tick_ = tick();
  group_.hashes.clear();
  group_.entries.clear();
}

void Recorder::collect_hash() {
  if (!job_.valid() || job_.wait_for(Clock::duration{}) != std::future_status::ready) {
    return;
  }
  try {
    group_.hashes.push_back(job_.get());
  } catch (const std::exception& error) {
    log_->warn(fmt::format("the world could not be saved or hashed: {}", error.what()));
  }
}

void Recorder::judge(const DiskWriter::Status& status, TimePoint now) {
  const Clock::duration lag = std::max(now - status.waiting_since.value_or(now), {});
  const bool late = lag > options_.stall + writer_.quiet_interval();
  const bool full = gap_ || status.unsafe_bytes >= options_.queue_bytes;
  std::string trouble =
      status.journal_failure.empty() ? status.checkpoint_failure : status.journal_failure;
  trouble = trouble.empty() ? status.pause_failure : trouble;
  if (trouble.empty() && (late || full)) {
    trouble = late ? "the disk has stalled" : "the disk cannot keep up with the journal";
  }
  // If writing a checkpoint is what took so long, another would only do the same.
  stalled_ |= late && !late_ && !status.saving;
  late_ = late;
  // Players read this, so it names no file.
  refusal_ = full ? "the server cannot save the world at the moment" : "";
  durable_tick_ = status.durable_tick;
  lag_ = lag;
  if (const std::scoped_lock lock(mutex_); trouble != trouble_) {
    if (trouble.empty()) {
      log_->info("the disk is back, and the world is safe again");
    } else {
      log_->warn("the world is not being saved: " + trouble);
    }
    trouble_ = std::move(trouble);
  }
}

void Recorder::start_what_is_due(const DiskWriter::Status& status, TimePoint now) {
  const bool broken = gap_ || !status.journal_failure.empty();
  if (broken || !status.checkpoint_failure.empty()) {
    if (now >= retry_at_ && (!gap_ || status.queued_bytes == 0)) {
      retry_at_ = now + (options_.retry * (1U << std::min(retries_++, 4U)));
      start_checkpoint(broken);
    }
    return;
  }
  retries_ = 0;
  if ((stalled_ && trouble().empty()) || segment_bytes_ >= options_.segment_bytes ||
      has_passed(options_.checkpoint_seconds, checkpoint_tick_)) {
    start_checkpoint(false);
  } else if (has_passed(options_.hash_seconds, hash_tick_) && entry_tick_ != tick()) {
    start_hash();
  }
}

void Recorder::start_checkpoint(bool afresh) {
  Simulation& simulation = world_->simulation();
  copy_.take(simulation.world());
  std::promise<std::string> file;
  writer_.start({.identity = world_->setup().identity,
                 .start = {++lineage_.last_serial, tick()},
                 .logic = lineage_.logic,
                 .structs = simulation.applier().structs()},
                file.get_future(), afresh);
  start_job(std::packaged_task<RecordedHash()>(
      [this, checkpoint = world_->outline(), file = std::move(file)]() mutable {
        return encode(std::move(checkpoint), std::move(file));
      }));
  checkpoint_tick_ = hash_tick_ = tick();
  segment_bytes_ = 0;
  gap_ = stalled_ = false;
}

RecordedHash Recorder::encode(Checkpoint checkpoint, std::promise<std::string> file) {
  try {
    checkpoint.setup = world_->setup();
    checkpoint.world = copy_.save();
    file.set_value(encode_checkpoint(checkpoint));
  } catch (...) {
    file.set_exception(std::current_exception());
    throw;
  }
  return {checkpoint.world.tick, detail::hash_of(checkpoint.world)};
}

void Recorder::start_hash() {
  copy_.take(world_->simulation().world());
  start_job(std::packaged_task<RecordedHash()>([this] {
    const detail::SavedWorld saved = copy_.save();
    return RecordedHash{saved.tick, detail::hash_of(saved)};
  }));
  hash_tick_ = tick();
}

void Recorder::start_job(std::packaged_task<RecordedHash()> work) {
  job_ = work.get_future();
  work_ = std::move(work);
  worker_.run_at(Clock::now());
}

void Recorder::flush() {
  if (job_.valid()) {
    job_.wait();
  }
  hand_over(Clock::now());
  writer_.flush();
  judge(writer_.status(), Clock::now());
}

void Recorder::close() {
  flush();
  start_checkpoint(gap_ || !writer_.status().journal_failure.empty());
  require_success();
}

void Recorder::require_success() {
  flush();
  if (const std::string reason = trouble(); !reason.empty()) {
    const bool out_of_room = writer_.status().out_of_room;
    throw SaveFailure("cannot write a checkpoint: " + reason +
                          (out_of_room ? "; make room, or lower --keep-checkpoints" : ""),
                      out_of_room);
  }
}

}  // namespace orrery::server
