#include "network/http_request.hpp"

#include <http_parser.h>

namespace orrery::server {

struct HttpRequest::Parser {
  http_parser state{};
  http_parser_settings settings{};
};

HttpRequest::HttpRequest() : parser_(std::make_unique<Parser>()) {
  http_parser_init(&parser_->state, HTTP_REQUEST);
  parser_->state.data = this;
  parser_->settings.on_url = [](http_parser* parser, const char* text, std::size_t size) {
    static_cast<HttpRequest*>(parser->data)->target_.append(text, size);
    return 0;
  };
  parser_->settings.on_headers_complete = [](http_parser* parser) {
    static_cast<HttpRequest*>(parser->data)->state_ = State::complete;
    http_parser_pause(parser, 1);
    return 0;
  };
}

HttpRequest::~HttpRequest() = default;

void HttpRequest::receive(std::string_view bytes) {
  if (state_ != State::incomplete || bytes.empty()) {
    return;
  }
  bytes = bytes.substr(0, max_bytes - received_);
  received_ += bytes.size();
  http_parser_execute(&parser_->state, &parser_->settings, bytes.data(), bytes.size());
  if (state_ == State::complete) {
    return;
  }
  if (parser_->state.http_errno != HPE_OK) {
    state_ = State::malformed;
  } else if (received_ == max_bytes) {
    state_ = State::too_large;
  }
}

std::string_view HttpRequest::method() const {
  return http_method_str(static_cast<http_method>(parser_->state.method));
}

std::string_view HttpRequest::path() const {
  return std::string_view(target_).substr(0, target_.find('?'));
}

}  // namespace orrery::server
