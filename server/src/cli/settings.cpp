#include "cli/settings.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <orrery/protocol/json.hpp>
#include <orrery/protocol/printable.hpp>
#include <orrery/protocol/user_file.hpp>

#include "base/input_error.hpp"
#include "base/read_file.hpp"
#include "base/spelling.hpp"
#include "scene/document.hpp"

namespace orrery::server {
namespace {

std::string variable_for(std::string name) {
  std::ranges::transform(name, name.begin(), [](char letter) {
    return letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  });
  return "ORRERY_" + name;
}

// Kubernetes sets ORRERY_PORT to tcp://ADDRESS in each pod beside a Service named orrery.
std::string inherited(const std::string& variable) {
  const char* value = std::getenv(variable.c_str());
  return value == nullptr || std::string_view(value).starts_with("tcp://") ? "" : value;
}

bool repeats(const CLI::Option& option) {
  return option.get_multi_option_policy() == CLI::MultiOptionPolicy::TakeAll;
}

std::string scalar_text(const toml::node& node, const std::string& place) {
  if (const auto* text = node.as_string()) {
    return text->get();
  }
  if (const auto* whole = node.as_integer()) {
    return std::to_string(whole->get());
  }
  if (const auto* number = node.as_floating_point()) {
    return fmt::format("{}", number->get());
  }
  if (const auto* truth = node.as_boolean()) {
    return truth->get() ? "true" : "false";
  }
  fail_at(place, "expected a number, a boolean or a string");
}

// A flag that may be repeated takes a list, or a table for NAME=VALUE.
std::vector<std::string> texts_of(const toml::node& node, bool many, const std::string& place) {
  std::vector<std::string> texts;
  if (const auto* list = node.as_array(); list != nullptr && many) {
    for (const toml::node& item : *list) {
      texts.push_back(scalar_text(item, place));
    }
  } else if (const auto* table = node.as_table(); table != nullptr && many) {
    for (const auto& [name, item] : in_file_order(*table)) {
      texts.push_back(fmt::format("{}={}", name->str(), scalar_text(*item, place)));
    }
  } else {
    texts.push_back(scalar_text(node, place));
  }
  return texts;
}

// A name that is no file there may be a built-in scene's.
std::string scene_in(const std::filesystem::path& folder, const std::string& name) {
  std::error_code ignored;
  return is_regular_file(folder / name, ignored) ? (folder / name).string() : name;
}

// What is not NAME=SCENE:MIN-MAX is left for the flag to refuse.
std::string queue_in(const std::filesystem::path& folder, std::string queue) {
  const std::size_t equals = queue.find('=');
  const std::size_t colon = queue.rfind(':');
  if (colon != std::string::npos && equals < colon) {
    const std::size_t size = colon - equals - 1;
    queue.replace(equals + 1, size,
                  scene_in(folder, protocol::trimmed(queue.substr(equals + 1, size))));
  }
  return queue;
}

// A value of the file in `folder`, as the flag must have it to mean the same from anywhere.
std::string value_in(const std::filesystem::path& folder, const CLI::Option& option,
                     const std::string& text) {
  const std::string kind = option.get_type_name();
  if (kind.starts_with("NAME=SCENE")) {
    return queue_in(folder, text);
  }
  const bool is_path = kind.starts_with("FILE") || kind.starts_with("DIR");
  return is_path && !text.empty() ? (folder / text).string() : text;
}

std::string toml_value(const CLI::Option& option, const std::string& text) {
  if (option.get_items_expected_max() == 0) {
    return CLI::detail::to_flag_value(text) > 0 ? "true" : "false";
  }
  const bool plain = !text.empty() && text.size() < 16 && std::ranges::count(text, '.') <= 1 &&
                     text.find_first_not_of("0123456789.") == std::string::npos &&
                     text.front() != '.' && text.back() != '.' &&
                     (text.front() != '0' || text.size() == 1 || text[1] == '.');
  const bool number = plain && !option.get_type_name().starts_with("TEXT");
  return number ? text : protocol::json_string(text);
}

}  // namespace

Settings::Settings(CLI::App& command) : command_(&command) {
  command.add_option("--config", file_, "A TOML file of these flags; so are ORRERY_* variables")
      ->type_name("FILE")
      ->configurable(false);
  command.add_flag("--print-config", print_, "Print the settings that would be used, and exit")
      ->configurable(false);
}

std::vector<CLI::Option*> Settings::options() const {
  return command_->get_options([](CLI::Option* option) {
    return option->get_configurable() && !option->get_lnames().empty();
  });
}

std::vector<std::string> Settings::complete(const std::vector<std::string>& arguments) {
  std::string file = inherited("ORRERY_CONFIG");
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (arguments[index].starts_with("--config=")) {
      file = arguments[index].substr(arguments[index].find('=') + 1);
    } else if (arguments[index] == "--config" && index + 1 < arguments.size()) {
      file = arguments[index + 1];
    }
  }
  if (!file.empty()) {
    read_toml(file);
    file_ = file;
  }
  read_environment();
  arguments_.insert(arguments_.end(), arguments.begin(), arguments.end());
  return arguments_;
}

void Settings::read_toml(const std::filesystem::path& path) {
  const toml::table root =
      parse_toml(path.string(), read_file(path.string(), "settings", max_file_bytes));
  std::vector<std::string_view> names{"scene"};
  for (const CLI::Option* option : options()) {
    names.emplace_back(option->get_lnames().front());
  }
  std::set<std::string> given;
  for (const auto& [key, node] : in_file_order(root)) {
    const std::string place = place_in(path.string(), key->source());
    std::string name(key->str());
    std::ranges::replace(name, '_', '-');
    if (std::ranges::find(names, name) == names.end()) {
      fail_at(place, unknown_name("setting", name, names));
    }
    if (!given.insert(name).second) {
      fail_at(place, "'" + name + "' is given twice");
    }
    if (name == "scene") {
      scene_ = scene_in(path.parent_path(), scalar_text(*node, place));
      continue;
    }
    // A secret in the environment comes before the file that this names for it.
    if (name.ends_with("-file") &&
        !inherited(variable_for(name.substr(0, name.size() - 5))).empty()) {
      continue;
    }
    CLI::Option& option = *command_->get_option("--" + name);
    for (const std::string& text : texts_of(*node, repeats(option), place)) {
      give(option, value_in(path.parent_path(), option, text), place);
    }
  }
}

void Settings::read_environment() {
  if (std::string scene = inherited("ORRERY_SCENE"); !scene.empty()) {
    scene_ = std::move(scene);
  }
  for (CLI::Option* option : options()) {
    const std::string variable = variable_for(option->get_lnames().front());
    const std::string value = inherited(variable);
    for (const std::string& part :
         repeats(*option) ? CLI::detail::split(value, ',') : std::vector{value}) {
      if (const std::string text = protocol::trimmed(part); !text.empty()) {
        give(*option, text, variable);
      }
    }
  }
}

// It is tried alone first, so that an error names the setting that caused it.
void Settings::give(CLI::Option& option, const std::string& value, const std::string& source) {
  const std::string flag = "--" + option.get_lnames().front();
  if (value.empty()) {
    fail_at(source, flag + ": it is empty");
  }
  try {
    option.add_result(value)->run_callback();
  } catch (const std::runtime_error& error) {
    fail_at(source, error.what());
  }
  option.clear();
  arguments_.push_back(flag + "=" + value);
  sources_[&option].push_back(source);
}

std::string Settings::print(const std::string& scene) const {
  std::string text = scene.empty() ? "# scene =" : "scene = " + protocol::json_string(scene);
  for (const CLI::Option* option : options()) {
    const std::string& name = option->get_lnames().front();
    std::vector<std::string> values = option->results();
    if (values.empty()) {
      const std::string usual = option->get_default_str();
      text += fmt::format("\n# {} ={}{}", name, usual.empty() ? "" : " ",
                          usual.empty() ? "" : toml_value(*option, usual));
      continue;
    }
    const auto found = sources_.find(option);
    const bool flagged = found == sources_.end() || found->second.size() < values.size();
    for (std::string& value : values) {
      value = toml_value(*option, value);
    }
    text +=
        fmt::format("\n{} = {}  # {}", name,
                    repeats(*option) ? fmt::format("[{}]", fmt::join(values, ", ")) : values.back(),
                    flagged ? "--" + name : protocol::printable(found->second.back()));
  }
  return text;
}

}  // namespace orrery::server
