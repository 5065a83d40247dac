#include "viewer_session.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace orrery::viewer {
namespace {

bool can_steer(const protocol::StructSchema& schema) {
  const auto has = [&](std::string_view name) {
    const auto field = std::ranges::find(schema.fields, name, &protocol::FieldSchema::name);
    return field != schema.fields.end() && (field->kind == protocol::ValueKind::signed_integer ||
                                            field->kind == protocol::ValueKind::float32 ||
                                            field->kind == protocol::ValueKind::float64);
  };
  return schema.use == protocol::Use::input && has("x") && has("z");
}

std::string event_text(const protocol::Struct& event) {
  std::string text = event.name;
  for (const auto& [name, scalar] : event.fields) {
    text += " " + name + "=" +
            std::visit([](const auto& value) { return fmt::format("{}", value); }, scalar);
  }
  return text;
}

}  // namespace

ViewerSession::ViewerSession(client::Address address, client::Options options, bool play,
                             client::TokenFile token_file)
    : address_(std::move(address)),
      options_(std::move(options)),
      token_file_(std::move(token_file)),
      client_(connect(play)) {}

std::unique_ptr<client::Client> ViewerSession::connect(bool play) {
  client::Options options = options_;
  options.views.clear();
  options.on_event = [this](std::uint64_t /*tick*/, const protocol::Struct& event) {
    tell(event_text(event));
  };
  options.on_answer = [this](const protocol::Answer& answer) { tell(answer.reason); };
  if (play) {
    options.join.emplace();
  } else {
    options.queue.clear();
  }
  return std::make_unique<client::Client>(address_, "orrery-viewer", std::move(options));
}

void ViewerSession::tell(std::string news) {
  news_ = std::move(news);
  news_at_ = Clock::now();
}

std::string ViewerSession::news() const {
  if (const auto queue = client_->waiting()) {
    return fmt::format("waiting, {} of {}", queue->waiting, queue->needed);
  }
  if (!client_->connected()) {
    return options_.queue.empty() || playing() ? "connecting again" : "connecting";
  }
  return Clock::now() - news_at_ < std::chrono::seconds(4) ? news_ : "";
}

bool ViewerSession::change_role() {
  std::unique_ptr<client::Client> next;
  try {
    next = connect(!playing() && !client_->waiting());
  } catch (const std::exception& error) {
    tell(error.what());
    return false;
  }
  leave();
  heading_.reset();
  client_ = std::move(next);
  return true;
}

void ViewerSession::steer(double x, double z) {
  if (std::ranges::none_of(client_->server().structs, can_steer)) {
    tell("this world has no input with x and z to steer by");
  } else if (!playing()) {
    tell("press p to play");
  } else {
    heading_ = {{"x", x}, {"z", z}};
  }
}

bool ViewerSession::poll(std::chrono::milliseconds timeout) {
  if (const auto token = token_file_.renewed()) {
    client_->set_token(options_.token = *token);
  }
  // The server may have come back with other inputs.
  const std::vector<protocol::StructSchema>& structs = client_->server().structs;
  if (const auto input = std::ranges::find_if(structs, can_steer);
      heading_ && input != structs.end()) {
    client_->send_input({{input->name, *heading_}});
  }
  return client_->poll(timeout);
}

void ViewerSession::leave() const {
  if (playing() && client_->connected()) {
    client_->leave();
  }
}

}  // namespace orrery::viewer
