#include "cli/replay.hpp"

#include <array>
#include <filesystem>

#include <fmt/format.h>

#include <orrery/protocol/json.hpp>

#include "base/input_error.hpp"
#include "base/log.hpp"
#include "base/tick_times.hpp"
#include "cli/simulate.hpp"
#include "codec/world_dump.hpp"
#include "persistence/added_worlds.hpp"
#include "persistence/recorder.hpp"
#include "persistence/replayer.hpp"
#include "store/store_thread.hpp"

namespace orrery::server {
namespace {

void run_to(Replayer& replayer, std::uint64_t target, TickTimes& times, Log& log,
            const std::atomic<bool>& stop) {
  replayer.simulation().log_to(log);
  while (replayer.tick() < target) {
    if (stop) {
      throw std::runtime_error(fmt::format("stopped at tick {}", replayer.tick()));
    }
    const std::uint64_t tick = replayer.tick();
    const TimePoint started = Clock::now();
    if (replayer.step()) {
      times.add(Clock::now() - started);
    } else if (!replayer.leap()) {
      replayer.require_end();
      return;
    } else if (replayer.tick() > target) {
      throw InputError(fmt::format("tick {} is not retained: the journal has a gap from {} to {}",
                                   target, tick, replayer.tick()));
    } else {
      log.warn(fmt::format("the journal ends at tick {}: going on from the checkpoint of tick {}",
                           tick, replayer.tick()));
      replayer.simulation().log_to(log);
    }
  }
}

std::string line_of(const TimedEntry& timed, std::span<const protocol::StructSchema> structs) {
  constexpr std::array kinds{"join",   "resume",  "disconnect", "leave", "input",
                             "enlist", "command", "edit",       "delay", "arrive",
                             "match",  "confirm", "depart",     "stay",  "opened"};
  const Entry& entry = timed.entry;
  const auto kind = static_cast<std::size_t>(entry.kind);
  std::string line =
      fmt::format(R"({{"tick": {}, "kind": "{}", "who": "{}", "sequence": {})", timed.tick + 1,
                  kind < kinds.size() ? kinds[kind] : "unknown", entry.who.id(), entry.sequence);
  if (!entry.name.empty()) {
    line += R"(, "name": )" + protocol::json_string(entry.name);
  }
  if (entry.kind == Entry::Kind::delay) {
    line += fmt::format(R"(, "ticks": {}, "allowed_ticks": {})", entry.delay.fractions / 256.0,
                        entry.delay.allowed_ticks);
  }
  // For these it has the hashes of secrets.
  constexpr std::array secret{Entry::Kind::join, Entry::Kind::resume, Entry::Kind::arrive,
                              Entry::Kind::depart};
  if (!entry.text.empty() && std::ranges::count(secret, entry.kind) == 0) {
    line += R"(, "text": )" + protocol::json_string(entry.text);
  }
  for (const protocol::Value& value : entry.values) {
    require_fit(value, structs);
    line += ", " + protocol::json_string(structs[value.type].name) + ": ";
    protocol::JsonShape(structs[value.type].fields).append(value.words, line);
    if (!value.data.empty()) {
      line += fmt::format(R"(, "data_bytes": {})", value.data.size());
    }
  }
  return line + "}\n";
}

void save_anew(const RestorableSimulation& world, const Application& application,
               const ReplayOptions& options, Log& log) {
  const std::unique_ptr<Disk> target = hold_directory(options.save);
  if (Catalogue(*target).last_serial != 0) {
    throw InputError("--save " + options.save + ": it has a world already");
  }
  const AddedWorlds added(options.directory);
  const AddedWorlds copies(options.save);
  if (!copies.names().empty()) {
    throw InputError("--save " + options.save + ": it has added worlds already");
  }
  const std::filesystem::path store = std::filesystem::path(options.directory) / store_file;
  const std::filesystem::path store_copy = std::filesystem::path(options.save) / store_file;
  if (exists(store_copy)) {
    throw InputError("--save " + options.save + ": it has a store already");
  }
  try {
    // A tick of the first world says nothing of the others', so they are not rewound.
    for (const std::string& name : added.names()) {
      if (added.copy(name, copies)) {
        log.info("copied the added world " + name + ", as it is at its last tick");
      } else {
        log.warn(added.folder_of(name) + " is not copied, because it has no checkpoint");
      }
    }
    if (exists(store)) {
      open_sqlite(store, StoreThread::patience)->run("VACUUM INTO $1", store_copy.string());
      log.info("copied the store, as it is now");
    }
    const Recorder first_checkpoint(*target, world, {logic_of(application)}, {}, log);
  } catch (const std::exception&) {
    std::filesystem::remove(store_copy);
    for (const std::string& name : copies.names()) {
      std::filesystem::remove_all(copies.folder_of(name));
    }
    throw;
  }
}

}  // namespace

void load_start(Replayer& replayer, const ReplayOptions& options, std::uint64_t fallback) {
  const std::uint64_t first = replayer.first_tick();
  if (options.to_tick && (*options.to_tick < first || *options.to_tick > replayer.last_tick())) {
    throw InputError(fmt::format("--to-tick {}: {} retains ticks {} to {}", *options.to_tick,
                                 options.directory, first, replayer.last_tick()));
  }
  const std::uint64_t last = options.to_tick.value_or(Replayer::latest);
  if (options.from_tick > last) {
    throw InputError("--from-tick must not be after --to-tick");
  }
  replayer.load(std::max(first, options.from_tick.value_or(options.to_tick.value_or(fallback))));
}

std::string replay(const Application& application, const OpenOptions& open,
                   const ReplayOptions& options, const std::atomic<bool>& stop) {
  Log log;
  const std::unique_ptr<Disk> disk = look_at_directory(options.directory);
  Replayer replayer(*disk, application, open, log);
  load_start(replayer, options, Replayer::latest);
  log.info(fmt::format("replaying from the checkpoint of tick {}", replayer.tick()));
  TickTimes times;
  const std::uint64_t start = replayer.tick();
  run_to(replayer, options.to_tick.value_or(Replayer::latest), times, log, stop);
  if (replayer.tick() == start && start != replayer.first_tick() && !options.to_tick) {
    log.info("no tick follows that checkpoint, so none was run: --from-tick 0 checks them all");
  }
  if (const Segment* last = replayer.segment();
      last != nullptr && last->torn_bytes() != 0 && !options.to_tick) {
    log.warn(fmt::format("left out a torn tail of {} bytes in {}", last->torn_bytes(),
                         last->header().start.journal()));
  }
  World& world = replayer.simulation().world();
  if (!options.dump.empty()) {
    WorldDump(world, options.dump).write();
  }
  if (!options.save.empty()) {
    save_anew(*replayer.world(), application, options, log);
  }
  return report_of(world, times);
}

void list_journal(const std::string& directory, std::ostream& out) {
  const std::unique_ptr<Disk> disk = look_at_directory(directory);
  const Catalogue catalogue(*disk);
  if (catalogue.journals.empty()) {
    throw std::runtime_error(directory + " has no journal");
  }
  for (const SavePoint point : catalogue.journals) {
    Segment segment(*disk, point);
    out << fmt::format(R"({{"segment": "{}", "logic": {}, "first_tick": {}, "last_tick": {}}})",
                       point.journal(), protocol::json_string(segment.header().logic), point.tick,
                       segment.reached())
        << '\n';
    while (const std::optional<TimedEntry> timed = segment.next_entry()) {
      out << line_of(*timed, segment.header().structs);
    }
    if (!out.flush()) {
      throw std::runtime_error("cannot write the journal's lines");
    }
  }
}

}  // namespace orrery::server
