#include "persistence/durable_world.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/log.hpp"
#include "persistence/replayer.hpp"
#include "persistence/retention.hpp"

namespace orrery::server {
namespace {

// Damage to a segment that is not needed does not stop a start.
std::optional<std::uint64_t> identity_in(Disk& disk, SavePoint point) {
  try {
    return Segment(disk, point).header().identity;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

// Otherwise each start that finds no room for its checkpoint would leave one more behind.
void remove_unused_segment(Disk& disk, std::uint64_t serial) try {
  const Catalogue catalogue(disk);
  if (!catalogue.journals.empty() && catalogue.journals.back().serial == serial &&
      std::ranges::count(catalogue.checkpoints, catalogue.journals.back()) == 0) {
    disk.remove(catalogue.journals.back().journal());
  }
} catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): it does no harm there.
}

}  // namespace

DurableWorld::DurableWorld(std::unique_ptr<Disk> disk, const Application& application,
                           const OpenOptions& open, const SaveOptions& save, Log& log,
                           SaveThreads* threads)
    : disk_(std::move(disk)) {
  const Catalogue catalogue(*disk_);
  Recorder::Lineage lineage{logic_of(application), catalogue.last_serial, {}, catalogue.paused};
  if (lineage.last_serial == 0 && !open.added) {
    world_ = std::make_shared<RestorableSimulation>(application, open);
    remove_unfinished(*disk_);
    log.info("starting a new world in " + disk_->path());
  } else {
    OpenOptions recovering = open;
    Replayer replayer(*disk_, application, recovering, log);
    // A journal replays only with the scene that it ran with, so the edits come after it.
    const bool edits_wait =
        open.watched && !open.keep_scene && !open.force_replay && replayer.has_tail();
    recovering.keep_scene |= edits_wait;
    lineage.follows = recover(replayer, open.cancel, log);
    if (edits_wait) {
      auto edited =
          std::make_shared<RestorableSimulation>(application, open, world_->checkpoint(), log);
      if (!edited->change().empty()) {
        world_ = std::move(edited);
        lineage.follows = {};
      }
    }
    if (open.scene.empty() || open.added) {
      warn_of_edits(world_->setup(), open.simulation.built_in_scenes, log);
    }
  }
  try {
    recorder_ = std::make_unique<Recorder>(*disk_, *world_, std::move(lineage), save, log, threads);
  } catch (const SaveFailure&) {
    remove_unused_segment(*disk_, catalogue.last_serial + 1);
    throw;
  }
}

SegmentEnd DurableWorld::recover(Replayer& replayer, const std::atomic<bool>* cancel, Log& log) {
  replayer.load(Replayer::latest);
  const std::uint64_t loaded = replayer.tick();
  const std::vector<SavePoint>& journals = replayer.catalogue().journals;
  if (!journals.empty() &&
      identity_in(*disk_, journals.front()).value_or(replayer.world()->setup().identity) !=
          replayer.world()->setup().identity) {
    throw std::runtime_error(fmt::format(
        "{}/{} and the checkpoint of tick {} are of different worlds: move one world's files away",
        disk_->path(), journals.front().journal(), loaded));
  }
  if (!journals.empty() && replayer.segment() == nullptr) {
    log.warn(fmt::format(
        "the checkpoint of tick {} has no journal: if it had one, what followed is lost", loaded));
  }
  do {
    if (cancel != nullptr && *cancel) {
      throw Cancelled(fmt::format("stopping at tick {} of the recovery, with no file changed",
                                  replayer.tick()));
    }
  } while (replayer.step());
  replayer.require_end();
  remove_unfinished(*disk_);

  // What a killed server wrote may not have reached the disk yet, and the next segment relies on
  // it.
  if (const Segment* segment = replayer.segment()) {
    const std::string name = segment->header().start.journal();
    disk_->truncate(name, segment->end().bytes);
    if (segment->torn_bytes() != 0) {
      log.warn(fmt::format("cut a torn tail of {} bytes from {}/{}", segment->torn_bytes(),
                           disk_->path(), name));
    }
  }
  for (const SavePoint point : replayer.corrupt_checkpoints()) {
    const std::string kept = point.checkpoint().append(corrupt_suffix);
    disk_->rename(point.checkpoint(), kept);
    log.warn(fmt::format("kept the corrupt checkpoint as {}/{}", disk_->path(), kept));
  }
  disk_->sync();
  log.info(
      fmt::format("resumed at tick {} with the hash {:016x}, from the checkpoint of tick {} in {}",
                  replayer.tick(), replayer.simulation().world().hash(), loaded, disk_->path()));
  const SegmentEnd end = replayer.faithful() ? replayer.segment()->end() : SegmentEnd{};
  world_ = replayer.world();
  return end;
}

}  // namespace orrery::server
