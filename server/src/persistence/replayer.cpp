#include "persistence/replayer.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "base/log.hpp"
#include "persistence/parcel_upgrade.hpp"
#include "simulation/entry_applier.hpp"

namespace orrery::server {

std::string logic_of(const Application& application) {
  return fmt::format("{} {}", application.name, application.version);
}

Replayer::Replayer(Disk& disk, const Application& application, const OpenOptions& options, Log& log)
    : disk_(&disk), application_(&application), options_(&options), log_(&log), catalogue_(disk) {
  if (catalogue_.checkpoints.empty()) {
    throw std::runtime_error(disk.path() + " has no checkpoint");
  }
}

std::string Replayer::path_of(const std::string& name) const { return disk_->path() + '/' + name; }

std::uint64_t Replayer::last_tick() const {
  const SavePoint newest = catalogue_.checkpoints.back();
  return catalogue_.journals.empty() || catalogue_.journals.back() < newest
             ? newest.tick
             : Segment(*disk_, catalogue_.journals.back()).reached();
}

bool Replayer::has_tail() const {
  const SavePoint newest = catalogue_.checkpoints.back();
  if (catalogue_.journals.empty() || catalogue_.journals.back() < newest) {
    return false;
  }
  Segment last(*disk_, catalogue_.journals.back());
  return last.reached() > newest.tick || last.next_entry();
}

void Replayer::load(std::uint64_t tick) {
  for (const SavePoint point : std::views::reverse(catalogue_.checkpoints)) {
    if (point.tick <= tick && try_load(point)) {
      return;
    }
  }
  throw std::runtime_error(disk_->path() + " has no sound checkpoint" +
                           (tick == latest ? "" : fmt::format(" at or before tick {}", tick)));
}

bool Replayer::load_helps(std::uint64_t tick) const {
  const std::uint64_t near = this->tick() + (5ULL * world_->setup().world.tick_rate);
  return tick < this->tick() ||
         std::ranges::any_of(
             catalogue_.checkpoints,
             [&](SavePoint point) {
               return point.tick > near && point.tick <= tick && !corrupt_.contains(point);
             });
}

bool Replayer::leap() {
  return std::ranges::any_of(catalogue_.checkpoints, [this](SavePoint point) {
    return point.serial > serial_ && try_load(point);
  });
}

std::optional<Checkpoint> Replayer::read_checkpoint(SavePoint point) {
  const std::string file = disk_->read(point.checkpoint());
  try {
    Checkpoint checkpoint = decode_checkpoint(file);
    if (checkpoint.world.tick != point.tick) {
      throw Damaged(fmt::format("it is of tick {}", checkpoint.world.tick));
    }
    return checkpoint;
  } catch (const Damaged& error) {
    log_->warn(fmt::format("{} is corrupt, and is passed over: {}", path_of(point.checkpoint()),
                           error.what()));
    corrupt_.insert(point);
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(path_of(point.checkpoint()) + ": " + error.what());
  }
}

bool Replayer::try_load(SavePoint point) {
  std::optional<Checkpoint> checkpoint =
      corrupt_.contains(point) ? std::nullopt : read_checkpoint(point);
  if (!checkpoint) {
    return false;
  }
  world_ = std::make_shared<RestorableSimulation>(*application_, *options_, std::move(*checkpoint),
                                                  *log_);
  serial_ = point.serial;
  segment_.reset();
  diverged_ = false;
  if (std::ranges::binary_search(catalogue_.journals, point)) {
    enter(std::make_unique<Segment>(*disk_, point));
  }
  return true;
}

void Replayer::enter(std::unique_ptr<Segment> segment) {
  const SegmentHeader& header = segment->header();
  if (header.identity != world_->setup().identity) {
    throw std::runtime_error(path_of(header.start.journal()) + " is of another world");
  }
  serial_ = header.start.serial;
  values_ = {header.structs, simulation().applier().structs()};
  next_entry_ = segment->next_entry();
  segment_ = std::move(segment);
  if (other_logic().empty()) {
    check_hash();
  }
}

bool Replayer::enter_next() {
  const auto next = std::ranges::upper_bound(catalogue_.journals, serial_, {}, &SavePoint::serial);
  if (next == catalogue_.journals.end()) {
    return false;
  }
  auto segment = std::make_unique<Segment>(*disk_, *next);
  const SegmentEnd follows = segment->header().follows;
  if (follows.serial != serial_) {
    return false;
  }
  if (follows != segment_->end()) {
    throw std::runtime_error(fmt::format(
        "{} is damaged: it is sound up to byte {}, and was written up to byte {}",
        path_of(segment_->header().start.journal()), segment_->end().bytes, follows.bytes));
  }
  enter(std::move(segment));
  return true;
}

void Replayer::require_end() const {
  if (!catalogue_.journals.empty() && catalogue_.journals.back().serial > serial_) {
    throw std::runtime_error(fmt::format(
        "the journal breaks off at tick {}, and no sound checkpoint leads on to {}: put back what "
        "is missing, or move the later files away to go on without them",
        tick(), path_of(catalogue_.journals.back().journal())));
  }
}

bool Replayer::step() {
  while (segment_) {
    apply_entries();
    if (tick() < segment_->reached()) {
      require_same_logic();
      simulation().tick();
      check_hash();
      return true;
    }
    if (!enter_next()) {
      break;
    }
  }
  return false;
}

std::string Replayer::other_logic() const {
  const std::string& logic = segment_->header().logic;
  return logic != logic_of(*application_)
             ? fmt::format("it was written by {}, and this is {}", logic, logic_of(*application_))
             : world_->change();
}

void Replayer::require_same_logic() {
  const std::string reason = other_logic();
  if (reason.empty()) {
    return;
  }
  const std::string path = path_of(segment_->header().start.journal());
  if (!options_->force_replay) {
    throw std::runtime_error(fmt::format(
        "{} may not replay as it ran, because {}: use the old program, whose clean stop leaves "
        "nothing to replay, or give --force-replay",
        path, reason));
  }
  if (warnings_.insert(reason).second) {
    log_->warn(fmt::format("replaying {}, although {}", path, reason));
  }
}

void Replayer::apply_entries() {
  for (; next_entry_ && next_entry_->tick <= tick(); next_entry_ = segment_->next_entry()) {
    Entry& entry = next_entry_->entry;
    require_same_logic();
    Losses losses(options_->drops);
    values_.convert(entry, losses);
    std::vector<std::string> strangers;
    for (std::string& parcel : entry.lease.parcels) {
      parcel = encode_parcel(upgrade_parcel(parcel, simulation(), losses, strangers));
    }
    for (const std::string& name : strangers) {
      losses.add(name, "is in the journal, and is no longer a component");
    }
    for (const std::string& line : losses.settle()) {
      if (warnings_.insert(line).second) {
        log_->warn(line);
      }
    }
    simulation().apply(entry);
  }
}

void Replayer::check_hash() {
  const auto recorded = segment_->hashes().find(tick());
  if (diverged_ || recorded == segment_->hashes().end()) {
    return;
  }
  const std::uint64_t hash = simulation().world().hash();
  if (hash == recorded->second) {
    return;
  }
  const std::string problem = fmt::format(
      "the replay first differs from the recording at tick {}: its hash is {:016x}, "
      "and was {:016x}",
      tick(), hash, recorded->second);
  if (!options_->force_replay) {
    throw std::runtime_error(problem +
                             ". The code has changed, or is not deterministic (try `verify "
                             "--recording DIR`); --force-replay goes on all the same");
  }
  log_->warn(problem);
  diverged_ = true;
}

}  // namespace orrery::server
