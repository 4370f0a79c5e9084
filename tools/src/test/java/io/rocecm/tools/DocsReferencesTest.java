package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the docs point to exists, and what exists is in the docs. */
class DocsReferencesTest {
    @Test
    void everyLinkAndAnchorResolves() {
        List<String> broken = new ArrayList<>();
        for (Path page : Docs.pages()) {
            for (String link : Docs.find("]\\((?!https?:)([^)\\s]+)\\)", Docs.prose(page))) {
                String[] parts = link.split("#", 2);
                Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
                if (!Files.exists(target)
                        || (parts.length == 2 && !anchors(target).contains(parts[1]))) {
                    broken.add(page.getFileName() + ": " + link);
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void everyCommandAndOptionIsNamed() {
        Set<String> named = new HashSet<>();
        Docs.pages().forEach(page -> named.addAll(Docs.find("(?<![\\w-])(--?\\w[\\w-]*)", Docs.read(page))));
        List<String> missing = new ArrayList<>();
        Rocecm.model().getSubcommands().forEach((name, command) -> {
            assertThat(Docs.read(Docs.ROOT.resolve("docs/commands.md"))).contains("rocecm " + name);
            command.getCommandSpec().options().stream()
                    .filter(option -> Arrays.stream(option.names()).noneMatch(named::contains))
                    .forEach(option -> missing.add(name + " " + option.longestName()));
        });
        assertThat(missing).isEmpty();
    }

    @Test
    void everyInteropClassIsListed() throws IOException {
        try (Stream<Path> files = Files.list(Docs.ROOT.resolve("interop/src/test/java/io/rocecm/interop"))) {
            assertThat(Docs.find("`(\\w+IT)`", Docs.read(Docs.ROOT.resolve("docs/testing.md"))))
                    .hasSameElementsAs(files.map(file -> file.getFileName().toString())
                            .filter(name -> name.endsWith("IT.java"))
                            .map(name -> name.replace(".java", ""))
                            .toList());
        }
    }

    private static List<String> anchors(Path page) {
        return Docs.find("(?m)^#+ (.*)", Docs.prose(page)).stream()
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
