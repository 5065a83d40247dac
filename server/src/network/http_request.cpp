#include "network/http_request.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <ranges>

#include <http_parser.h>

#include "base/percent_encoding.hpp"

namespace orrery::server {

// A name or a value may come in pieces.
struct HttpRequest::Parser {
  static HttpRequest& owner(http_parser* parser) {
    return *static_cast<HttpRequest*>(parser->data);
  }

  static int on_name(http_parser* parser, const char* text, std::size_t size) {
    Parser& self = *owner(parser).parser_;
    self.name = (self.value == nullptr ? self.name : "") + lower_case({text, size});
    self.value = nullptr;
    return 0;
  }

  static int on_value(http_parser* parser, const char* text, std::size_t size) {
    Parser& self = *owner(parser).parser_;
    if (self.value == nullptr) {
      const auto [entry, is_new] = owner(parser).headers_.try_emplace(self.name);
      self.value = &entry->second.append(is_new ? "" : ",");
    }
    self.value->append(text, size);
    return 0;
  }

  static int on_head(http_parser* parser) {
    owner(parser).in_body_ = true;
    owner(parser).resolve_target();
    const bool announced = (parser->flags & F_CONTENTLENGTH) != 0;
    return announced && parser->content_length > owner(parser).max_body_bytes_
               ? end(parser, State::body_too_large)
               : 0;
  }

  static int on_body(http_parser* parser, const char* text, std::size_t size) {
    return owner(parser).body_.append(text, size).size() > owner(parser).max_body_bytes_
               ? end(parser, State::body_too_large)
               : 0;
  }

  static int end(http_parser* parser, State state) {
    owner(parser).state_ = state;
    http_parser_pause(parser, 1);
    return 0;
  }

  http_parser state{};
  http_parser_settings settings{};
  std::string name;
  std::string* value = nullptr;
};

HttpRequest::HttpRequest(std::size_t max_body_bytes)
    : max_body_bytes_(max_body_bytes), parser_(std::make_unique<Parser>()) {
  http_parser_init(&parser_->state, HTTP_REQUEST);
  parser_->state.data = this;
  http_parser_settings& settings = parser_->settings;
  settings.on_url = [](http_parser* parser, const char* text, std::size_t size) {
    Parser::owner(parser).target_.append(text, size);
    return 0;
  };
  settings.on_header_field = Parser::on_name;
  settings.on_header_value = Parser::on_value;
  settings.on_headers_complete = Parser::on_head;
  settings.on_body = Parser::on_body;
  settings.on_message_complete = [](http_parser* parser) {
    return Parser::end(parser, State::complete);
  };
}

HttpRequest::~HttpRequest() = default;

void HttpRequest::receive(std::string_view bytes) {
  while (state_ == State::incomplete && !bytes.empty()) {
    // A body in chunks takes more bytes than it has.
    const auto limit = [this] { return max_head_bytes + (in_body_ ? 2 * max_body_bytes_ : 0); };
    const std::string_view part = bytes.substr(0, limit() - received_);
    bytes.remove_prefix(part.size());
    received_ += part.size();
    http_parser_execute(&parser_->state, &parser_->settings, part.data(), part.size());
    if (state_ == State::incomplete && parser_->state.http_errno != HPE_OK) {
      state_ = State::malformed;
    } else if (state_ == State::incomplete && received_ == limit()) {
      state_ = in_body_ ? State::body_too_large : State::head_too_large;
    }
  }
}

void HttpRequest::resolve_target() {
  const std::string scheme = lower_case(target_.substr(0, target_.find("://")));
  if (scheme.size() == target_.size() || (scheme != "http" && scheme != "https")) {
    return;
  }
  const std::size_t start = scheme.size() + 3;
  const std::size_t end = std::min(target_.find_first_of("/?", start), target_.size());
  headers_["host"] = target_.substr(start, end - start);
  target_.replace(0, end, target_[end] == '/' ? "" : "/");
}

bool HttpRequest::expects_continue() const {
  return state_ == State::incomplete && in_body_ && parser_->state.http_minor != 0 &&
         lower_case(header("expect").value_or("")) == "100-continue";
}

std::string_view HttpRequest::method() const {
  return http_method_str(static_cast<http_method>(parser_->state.method));
}

std::string HttpRequest::path() const {
  return unescape(std::string_view(target_).substr(0, target_.find('?')), false);
}

HttpRequest::Fields HttpRequest::query() const {
  const std::size_t mark = target_.find('?');
  Fields fields;
  for (const auto part : std::views::split(
           mark != std::string::npos ? std::string_view(target_).substr(mark + 1) : "", '&')) {
    const std::string_view pair(part.begin(), part.end());
    const std::string_view name = pair.substr(0, pair.find('='));
    if (!name.empty()) {
      fields[unescape(name, true)] =
          unescape(pair.substr(std::min(pair.size(), name.size() + 1)), true);
    }
  }
  return fields;
}

std::optional<std::string_view> HttpRequest::header(std::string_view name) const {
  const auto found = headers_.find(name);
  if (found == headers_.end()) {
    return std::nullopt;
  }
  return std::string_view(found->second).substr(0, found->second.find_last_not_of(" \t") + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(text, lower.begin(), [](unsigned char letter) {
    return static_cast<char>(std::tolower(letter));
  });
  return lower;
}

}  // namespace orrery::server
