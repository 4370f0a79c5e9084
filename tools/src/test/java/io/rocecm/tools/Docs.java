package io.rocecm.tools;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The README and the pages under docs, as the tests read them. */
final class Docs {
    static final Path ROOT = Path.of(System.getProperty("rocecm.root"));
    private static final Pattern FENCE = Pattern.compile("(?ms)(?:<!-- (.[^\n]*) -->\n)?^ *```(\\w*)\n(.*?)^ *```$");

    /** A fenced block. Its note is the HTML comment on the line above, or empty. */
    record Block(String place, String language, String note, String text) {
        boolean isScenario() {
            return text.startsWith("rocecm-scenario ");
        }

        @Override
        public String toString() {
            return place;
        }
    }

    private Docs() {}

    static List<Path> pages() {
        try (Stream<Path> files = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(Stream.of(ROOT.resolve("README.md")), files.sorted())
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<Block> blocks() {
        return pages().stream().flatMap(Docs::blocks).toList();
    }

    static Stream<Block> blocks(Path page) {
        String text = read(page);
        return FENCE.matcher(text)
                .results()
                .map(fence -> new Block(
                        page.getFileName() + ":"
                                + text.substring(0, fence.start(3)).lines().count(),
                        fence.group(2),
                        fence.group(1) == null ? "" : fence.group(1),
                        fence.group(3)));
    }

    /** A page without its fenced blocks. */
    static String prose(Path page) {
        return FENCE.matcher(read(page)).replaceAll("");
    }

    static List<String> find(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    static String read(Path file) {
        try {
            return Files.readString(file).replace("\r\n", "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
