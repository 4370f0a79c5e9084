package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;

/** A checkout with its command built: an earlier release, or today's. */
record Release(Path home) {
    static final Release TODAY = new Release(Lab.ROOT);

    private static final Pattern JAVA_BLOCK = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
    private static final Pattern CLASS_NAME = Pattern.compile("(?m)^public class (\\w+)");
    private static @Nullable List<Release> earlier;

    /** Every release that today's build has to stay compatible with, oldest first. The first call may build them. */
    static synchronized List<Release> earlier() {
        if (earlier == null) {
            ProcessBuilder script =
                    new ProcessBuilder(Lab.ROOT.resolve(".ci/releases").toString());
            earlier = new Program(".ci/releases", script)
                    .follow().patience(Duration.ofMinutes(12)).awaitSuccess().lines().stream()
                            .map(folder -> new Release(Path.of(folder)))
                            .toList();
        }
        return earlier;
    }

    /** The name of the program in a block, or nothing if the block is a fragment. */
    static Stream<String> programIn(String block) {
        return CLASS_NAME.matcher(block).results().map(found -> found.group(1));
    }

    String rocecm() {
        return home.resolve("rocecm").toString();
    }

    /** The command's manifest names exactly the libraries that were built with it. */
    String libraries() {
        return home.resolve("tools/target/rocecm.jar").toString();
    }

    /** The Java blocks of those pages, the README among them, whose file names match. */
    List<String> javaBlocks(String pages) throws IOException {
        try (Stream<Path> docs = Files.list(home.resolve("docs"))) {
            return Stream.concat(Stream.of(home.resolve("README.md")), docs.sorted())
                    .filter(page -> page.getFileName().toString().matches("(" + pages + ")\\.md"))
                    .flatMap(page -> JAVA_BLOCK.matcher(read(page)).results())
                    .map(block -> block.group(1))
                    .toList();
        }
    }

    /** Compiles a whole program against this release's libraries, into the folder, and gives its name. */
    String compile(String program, Path folder) throws IOException {
        String name = programIn(program).findFirst().orElseThrow();
        Path source = Files.writeString(folder.resolve(name + ".java"), program);
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-cp", libraries(), source.toString());
        assertThat(status).as("javac on %s of %s", name, this).isZero();
        return name;
    }

    /** The command that runs a compiled program on this release's libraries. */
    String[] java(Path folder, String program, String argument) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return new String[] {
            java,
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "--enable-native-access=ALL-UNNAMED",
            "-Dio.netty.machineId=02:00:00:00:00:00",
            "-cp",
            folder + ":" + libraries(),
            program,
            argument
        };
    }

    private static String read(Path page) {
        try {
            return Files.readString(page);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String toString() {
        return home.getFileName().toString();
    }
}
