package io.rocecm.tools.testkit;

import io.rocecm.testkit.conform.Scenario;
import io.rocecm.testkit.conform.Suite;
import io.rocecm.tools.options.Values;
import io.rocecm.tools.output.JsonLine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The scenarios that the command line names. */
final class ScenarioChoice {
    /** For each, whether it was named by itself and not as one of a group. */
    private final Map<Scenario, Boolean> chosen = new LinkedHashMap<>();

    private ScenarioChoice() {}

    /** Each word is a built-in name or pattern, or else a file or a directory. No words mean the whole suite. */
    static ScenarioChoice of(List<String> words, Suite suite) throws IOException {
        ScenarioChoice choice = new ScenarioChoice();
        List<Scenario> ofSuite = Scenario.builtIn(suite);
        for (String word : words.isEmpty() ? List.of("*") : words) {
            String name = Values.trimmed(word);
            Pattern pattern = Pattern.compile(
                    Stream.of(name.split("\\*+", -1)).map(Pattern::quote).collect(Collectors.joining(".*")),
                    Pattern.CASE_INSENSITIVE);
            List<Scenario> matches = matching(pattern, ofSuite);
            if (matches.isEmpty()) {
                matches = matching(pattern, Scenario.builtIn(Suite.ALL));
            }
            matches.forEach(scenario -> choice.chosen.merge(scenario, !name.contains("*"), Boolean::logicalOr));
            if (matches.isEmpty()) {
                choice.read(Path.of(word));
            }
        }
        return choice;
    }

    private static List<Scenario> matching(Pattern pattern, List<Scenario> scenarios) {
        return scenarios.stream()
                .filter(scenario -> pattern.matcher(scenario.name()).matches())
                .toList();
    }

    private void read(Path path) throws IOException {
        if (!Files.exists(path)) {
            throw new IllegalArgumentException(
                    "'" + path + "' is neither a built-in scenario nor a file; --list shows the built-in ones");
        }
        if (!Files.isDirectory(path)) {
            chosen.put(Scenario.read(path), true);
            return;
        }
        List<Path> files;
        try (Stream<Path> entries = Files.list(path)) {
            files = entries.filter(ScenarioChoice::isScenario).sorted().toList();
        }
        if (files.isEmpty()) {
            throw new IllegalArgumentException(path + " holds no *" + Scenario.EXTENSION + " file");
        }
        for (Path file : files) {
            chosen.put(Scenario.read(file), false);
        }
    }

    /** Editors and macOS leave hidden files with the same ending. */
    private static boolean isScenario(Path file) {
        String name = file.getFileName().toString().toLowerCase(Locale.ROOT);
        return name.endsWith(Scenario.EXTENSION) && !name.startsWith(".") && !Files.isDirectory(file);
    }

    List<Scenario> all() {
        return List.copyOf(chosen.keySet());
    }

    /** Those for this peer. One that is named by itself runs even if it is slow. */
    List<Scenario> toRun(Scenario.Peer peer, boolean slow) {
        List<Scenario> scenarios = new ArrayList<>();
        chosen.forEach((scenario, named) -> {
            if (scenario.peer() != peer && named) {
                throw new IllegalArgumentException(scenario + " tests a " + JsonLine.word(scenario.peer())
                        + (peer == Scenario.Peer.LISTENER ? ", so it needs --listen" : ", so leave out --listen"));
            }
            if (scenario.peer() == peer && (named || slow || !scenario.isSlow())) {
                scenarios.add(scenario);
            }
        });
        if (scenarios.isEmpty()) {
            throw new IllegalArgumentException(
                    "none of these scenarios tests a " + JsonLine.word(peer) + (slow ? "" : " without --slow"));
        }
        return scenarios;
    }
}
