// What `compare` and `history` share: reading many reports, and `--rename`.
#include "stored_files.hpp"

#include <filesystem>

#include "driver/documents/documents.hpp"
#include "driver/documents/folders.hpp"
#include "driver/judge/environment.hpp"
#include "driver/run/side.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {

Option rename_option() {
  return {"--rename", "OLD=NEW", "Pair the cases of a workload or executable that was renamed",
          Arity::repeated};
}

Renames::Renames(const Arguments& arguments) {
  for (const Given& given : given_by_flag(arguments.flags, "--rename")) {
    std::vector<std::string> sides;
    for (const std::string& piece : split(given.text(), '=')) {
      if (sides.empty() || !sides.back().ends_with('\\')) {
        sides.push_back(piece);
      } else {
        sides.back().back() = '=';
        sides.back() += piece;
      }
    }
    if (sides.size() != 2 || sides[0].empty() || sides[1].empty()) {
      given.fail("expected OLD=NEW, but got " + in_quotes(given.text()) +
                 (sides.size() > 2 ? "; write \\= for = in a name" : ""));
    }
    if (!new_names_.emplace(sides[0], sides[1]).second) {
      given.fail(in_quotes(sides[0]) + " is renamed twice");
    }
  }
  // A circle is refused even if no report holds its names.
  for (const auto& rule : new_names_)
    last_name(rule.first, std::bind_front(&Renames::new_name_of, this));
  used_.clear();
}

std::string Renames::renamed(const std::string& name, std::size_t length) {
  const auto found = new_names_.find(name.substr(0, length));
  if (found == new_names_.end()) return name;
  used_.insert(found->first);
  // `a=a/x` applies once.
  if (found->second.starts_with(found->first + '/') &&
      (name + '/').starts_with(found->second + '/'))
    return name;
  return found->second + name.substr(found->first.size());
}

std::string Renames::new_name_of(const std::string& id) {
  return renamed(id, new_names_.contains(id) ? id.size() : id.find_first_of("/#"));
}

void Renames::apply(Report& report) {
  if (new_names_.empty()) return;
  const std::string executable = executable_name(report.context);
  std::string& path = report.context.executable;
  path = path.substr(0, path.size() - executable.size()) +
         last_name(executable, [&](const std::string& name) { return renamed(name, name.size()); });
  std::set<std::string> ids;
  for (const Result& result : report.results) ids.insert(result.spec.id);
  const NewName next = std::bind_front(&Renames::new_name_of, this);
  for (Result& result : report.results) {
    std::string& id = result.spec.id;
    std::string other = last_name(id, next, ids);
    if (ids.insert(other).second) id = std::move(other);
  }
}

void Renames::note_unused() const {
  for (const auto& [name, new_name] : new_names_) {
    if (!used_.contains(name))
      note("--rename: no case, workload or executable is named " + in_quotes(name) +
           "; an application's kernel is named as kernel/LABEL");
  }
}

std::vector<std::string> read_reports(const std::string& path, const Destination& destination,
                                      std::vector<Warning>& warnings,
                                      const std::function<void(const std::string&, Report)>& take) {
  if (!is_folder(path)) {
    destination.protect(path);
    take(path, read_report(path));
    return {};
  }
  const bool replaces = destination.is_file() && std::filesystem::exists(destination.path());
  std::vector<std::string> skipped;
  std::vector<std::string> unreadable;
  for (const std::string& file : files_under(path, skipped)) {
    Report report;
    try {
      report = read_report(file);
    } catch (const InputError& error) {
      // The last job may have left its own output in the folder.
      if (!replaces || !is_same_file(file, destination.path())) {
        warnings.push_back({"unreadable", error.what()});
        unreadable.push_back(file);
      }
      continue;
    }
    if (replaces) destination.protect(file);
    take(file, std::move(report));
  }
  for (std::string& message : skipped) warnings.push_back({"unreadable", std::move(message)});
  return unreadable;
}

}  // namespace gpukit
