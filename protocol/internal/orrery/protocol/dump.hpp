// Writes a world as JSON Lines: {"tick": N}, then one line per entity. The server and the viewer
// both use it, so their dumps have the same shape.
#pragma once

#include <cstdint>
#include <fstream>
#include <span>
#include <string>
#include <vector>

#include <orrery/protocol/json.hpp>

namespace orrery::protocol {

/// Its calls throw std::runtime_error, naming the file, if it cannot be written.
class DumpWriter {
 public:
  DumpWriter(std::string path, Schema schema);

  void tick(std::uint64_t tick);
  /// Starts a line. Give the entities in the order of their ids.
  void entity(std::uint64_t id);
  /// A buffer's words are those of each element in turn.
  void component(std::size_t component, std::span<const Word> words, bool enabled = true);
  void close();

 private:
  void flush_line();
  void check() const;

  std::string path_;
  Schema schema_;
  // By component: its quoted name, and its shape.
  std::vector<std::string> names_;
  std::vector<JsonShape> shapes_;
  std::ofstream file_;
  std::string line_;
  /// The names of the line's components that are switched off.
  std::string disabled_;
};

}  // namespace orrery::protocol
