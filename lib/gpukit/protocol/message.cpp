// The conversation between the driver and a worker, as lines of JSON.
#include <fmt/format.h>

#include <algorithm>

#include "gpukit/core/limits.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/protocol/message_fields.hpp"
#include "gpukit/protocol/spelling.hpp"

namespace gpukit {

void check_seconds(double seconds, const JsonValue& json, std::string_view key) {
  if (seconds >= 1e-30 && seconds <= 1e30) return;
  json.fail(fmt::format("{} holds {}, which is not a time: expected seconds, above 0", key,
                        number_text(seconds)));
}

void settle(Case& spec, const JsonValue& json) {
  spec.id = std::string(trimmed(spec.id));
  spec.workload = std::string(trimmed(spec.workload));
  spec.backend = folded(spec.backend);
  if (spec.id.empty()) json.fail("the id is empty");
  const auto is_negative = [](std::int64_t extent) { return extent < 0; };
  if (spec.shape.size() > max_rank ||
      std::any_of(spec.shape.begin(), spec.shape.end(), is_negative)) {
    json.fail(fmt::format("the shape {} needs at most {} extents, each 0 or more",
                          in_quotes(shape_text(spec.shape)), max_rank));
  }
  json.blame([&] { check_byte_size(spec.shape, spec.dtype); });
}

void settle(Round& round, const JsonValue& json) {
  for (const double sample : round.samples_s) check_seconds(sample, json, "samples_s");
  for (const double sample : round.device_samples_s) {
    // Device events around no work at all can be 0 apart.
    if (sample != 0) check_seconds(sample, json, "device_samples_s");
  }
}

void settle(Cache& cache, const JsonValue& json) {
  if (cache.bytes < 0 || static_cast<double>(cache.bytes) * cache.instances > 0x1p50) {
    json.fail("no cache has this size");
  }
}

void settle(WorkloadInfo& workload, const JsonValue& json) {
  const auto check_word = [&](const std::string& word) {
    if (!word.empty() && word.find_first_of("/,=*? ") == std::string::npos) return;
    json.fail(in_quotes(word) + " cannot stand in a case id: it is empty, or holds a space or " +
              "one of / , = * ?");
  };
  check_word(workload.name);
  for (const ParamInfo& param : workload.params) {
    check_word(param.name);
    for (const std::string& choice : param.choices) check_word(choice);
    if (is_axis_key(param.name))
      json.fail(in_quotes(param.name) + " is an axis; rename the parameter");
  }
  if (workload.dtypes.empty() || workload.variants.empty() || workload.layouts.empty() ||
      workload.min_rank > workload.max_rank || workload.min_rank > max_rank) {
    json.fail("the workload " + in_quotes(workload.name) +
              " lacks a dtype, variant, layout or rank");
  }
}

void settle(Outcome& outcome, const JsonValue& json) {
  if (is_measured(outcome.status) && outcome.validation && outcome.validation->mismatches != 0) {
    json.fail("a case with mismatches cannot have passed");
  }
  if (outcome.round && outcome.round->samples_s.empty()) json.fail("a round has no samples");
  if (outcome.bytes.value_or(0) < 0) json.fail("bytes is negative");
  if (outcome.flops.value_or(0) < 0) json.fail("flops is negative");
}

void describe(const auto& field, Is<Catalogue> auto& catalogue) {
  field.required("worker", catalogue.worker);
  field.required("workloads", catalogue.workloads);
}

void describe(const auto& field, Is<Sampling> auto& sampling) {
  field("budget_s", sampling.budget_s);
  field("precision", sampling.precision);
  field("min_samples", sampling.min_samples);
  field("max_samples", sampling.max_samples);
  field("cache", sampling.cache);
}

void describe(const auto& field, Is<Request> auto& request) {
  field.required("case", request.spec);
  field("seed", request.seed);
  field("check", request.check);
  field("sampling", request.sampling);
  field("dump_dir", request.dump_dir);
  field("turn", request.turn);
  field("check_timed", request.check_timed);
  field("right_digests", request.right_digests);
  field("is_repeat", request.is_repeat);
  field("is_drawn", request.is_drawn);
}

void describe(const auto& field, Is<Outcome> auto& outcome) {
  field.required("id", outcome.id);
  field.required("status", outcome.status);
  field("message", outcome.message);
  field("validation", outcome.validation);
  field("known_defect", outcome.known_defect);
  field("bytes", outcome.bytes);
  field("flops", outcome.flops);
  field("execution", outcome.execution);
  field("round", outcome.round);
  field("warnings", outcome.warnings);
  field("digest", outcome.digest);
}

namespace {

/// `{"protocol":2,"KIND":{...}}`.
template <class Message>
std::string encode_as(std::string_view kind, const Message& message) {
  JsonWriter json;
  json.begin_object();
  json.key("protocol").integer(protocol_version);
  write_json(json.key(kind), message);
  json.end_object();
  return json.take();
}

template <class Message>
Message decode_as(std::string_view kind, std::string_view line) {
  try {
    const JsonDocument document{std::string(line), std::string(kind)};
    const JsonObject envelope(document.root());
    int version = 0;
    read_json(envelope.at("protocol"), version);
    if (version != protocol_version) {
      throw Error(fmt::format(
          "the {} is of protocol version {}, not {}: rebuild the worker with this gpukit", kind,
          version, protocol_version));
    }
    Message message;
    read_json(envelope.at(kind), message);
    return message;
  } catch (const InputError& error) {
    // The other process is at fault, not the user's input.
    throw Error(error.what());
  }
}

}  // namespace

std::string encode(const Catalogue& catalogue) { return encode_as("catalogue", catalogue); }
std::string encode(const Request& request) { return encode_as("request", request); }
std::string encode(const Outcome& outcome) { return encode_as("outcome", outcome); }

Catalogue decode_catalogue(std::string_view line) {
  return decode_as<Catalogue>("catalogue", line);
}
Request decode_request(std::string_view line) { return decode_as<Request>("request", line); }
Outcome decode_outcome(std::string_view line) { return decode_as<Outcome>("outcome", line); }

}  // namespace gpukit
