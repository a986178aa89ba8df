#pragma once

#include <QMenu>

#include "ui/state/document.hpp"
#include "ui/window/label_files.hpp"
#include "ui/window/message_bar.hpp"

namespace cellreel::ui {

/// Opening and saving movies, recipes and projects.
class FileCommands : public QObject {
 public:
  FileCommands(QWidget& window, Document& document, MessageBar& messages);

  const QList<QAction*>& openActions() const { return openActions_; }
  const QList<QAction*>& demoActions() const { return demoActions_; }
  /// Of the movies and projects that are still there, the latest first.
  QList<QAction*> recentActions();
  void fill(QMenu& menu);
  /// A movie, a folder, a recipe or a project.
  void open(const QString& location);
  /// The same, but labels that fit the open movie are laid over it.
  void openDropped(const QString& path) { labels_.takeDropped(path); }
  void useRecipe(const QString& nameOrPath);
  /// False if the movie has moved; it then asks for it.
  bool openProject(const Project& project, const Path& path);
  /// Runs `proceed` once the user has saved or given up any unsaved work.
  void afterSaving(const std::function<void()>& proceed);

 private:
  /// Shows any error, and says whether there was none.
  bool attempt(const std::function<void()>& work);
  void offerSequence();
  void saveProjectAs(const std::function<void()>& then = {});
  void saveProjectTo(const Path& path, const std::function<void()>& then);
  void save(const std::function<void()>& then = {});
  void saveRecipeAs();
  void addFollowing(QMenu& menu);
  void listRecent(QMenu& menu);

  QWidget& window_;
  Document& document_;
  MessageBar& messages_;
  LabelFiles labels_{document_, messages_, [this](const QString& path) { open(path); }};
  QList<QAction*> openActions_;
  QList<QAction*> demoActions_;
};

}  // namespace cellreel::ui
