// Checkpoints and journals. The inputs are what lies inside their blocks, and are given sound
// checksums here, or the fuzzer would never get past those.
#include <zstd.h>

#include "persistence/blocks.hpp"
#include "persistence/replayer.hpp"
#include "served_game.hpp"
#include "server/persistence/bank.hpp"
#include "server/persistence/memory_disk.hpp"
#include "target.hpp"

namespace orrery::fuzz {
namespace {

constexpr const char* checkpoint_name = "00000003-12.checkpoint";
constexpr const char* journal_name = "00000003-12.journal";

std::string fixture(const char* name, std::uint64_t format = 1) {
  return read_test_file("persistence/fixtures/format-" + std::to_string(format) + "/" + name);
}

Inputs payloads_of(const std::string& file, std::string_view kind) {
  server::FileBlocks blocks(file, kind);
  Inputs payloads;
  while (const auto payload = blocks.next()) {
    payloads.emplace_back(*payload);
  }
  return payloads;
}

std::string file_of(std::span<const std::string_view> payloads, std::string_view kind,
                    std::uint64_t format = server::save_format) {
  std::string file = server::make_first_block(kind, format);
  for (const std::string_view payload : payloads) {
    file += server::make_block(payload, file.size());
  }
  return file;
}

bool replays(const test::MemoryDisk::Files& files) try {
  static const Application application = bank::application();
  const server::OpenOptions options{.force_replay = true};
  test::MemoryDisk memory(files);
  const auto disk = memory.open();
  server::Replayer replayer(*disk, application, options, ServedGame::log());
  replayer.load(server::Replayer::latest);
  for (int ticks = 0; ticks < 8 && replayer.step(); ++ticks) {
  }
  replayer.simulation().tick();
  return replayer.simulation().world().hash() != 0;
} catch (const std::runtime_error&) {
  return false;
}

bool open_checkpoint_as(std::string_view input, std::uint64_t format) {
  std::string packed(ZSTD_compressBound(input.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), input.data(), input.size(), -5));
  const std::string file =
      file_of(std::array<std::string_view, 1>{packed}, "Orrery checkpoint", format);
  try {
    // A world may have had this many entities, but each would take the fuzzer a long time.
    if (server::decode_checkpoint(file).world.indices > 10'000) {
      return false;
    }
  } catch (const server::Damaged&) {
    return false;
  }
  return replays({{checkpoint_name, file}});
}

bool open_checkpoint(std::string_view input) {
  bool opened = false;
  for (std::uint64_t format = 1; format <= server::save_format; ++format) {
    opened |= open_checkpoint_as(input, format);
  }
  return opened;
}

Inputs checkpoint_seeds() {
  Inputs bodies;
  for (std::uint64_t format = 1; format <= server::save_format; ++format) {
    const std::string packed =
        payloads_of(fixture(checkpoint_name, format), "Orrery checkpoint").front();
    std::string& body =
        bodies.emplace_back(ZSTD_getFrameContentSize(packed.data(), packed.size()), '\0');
    ZSTD_decompress(body.data(), body.size(), packed.data(), packed.size());
  }
  return bodies;
}

// The input is also tried as a torn tail.
bool open_journal(std::string_view input) {
  static const std::string checkpoint = fixture(checkpoint_name);
  return replays({{checkpoint_name, checkpoint},
                  {journal_name, file_of(split_pieces(input), "Orrery journal").append(input)}});
}

Inputs journal_seeds() {
  return {join_pieces(payloads_of(fixture(journal_name), "Orrery journal"))};
}

}  // namespace

const Target checkpoints{"checkpoints", open_checkpoint, checkpoint_seeds};
const Target journals{"journals", open_journal, journal_seeds};

}  // namespace orrery::fuzz
