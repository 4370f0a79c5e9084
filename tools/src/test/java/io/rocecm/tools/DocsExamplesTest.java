package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compiles and runs the programs that the docs show, each in a JVM of its own, which must then end by itself. */
class DocsExamplesTest {
    private static final Path ROOT = Path.of(System.getProperty("rocecm.root"));
    private static final String SURROUNDINGS = """
            import io.rocecm.api.*;
            import io.rocecm.ernic.*;
            import io.rocecm.ernic.model.*;
            import io.rocecm.transport.*;
            import java.nio.ByteBuffer;
            import java.nio.file.Path;

            class Fragments {
                interface Gateware { void start(int qpn); void stop(int qpn); }

                void all(Connection connection, ConnectionRequest request, Transport wire, Gateware gateware) throws Exception {
                    %s
                }
            }
            """;

    @ParameterizedTest(name = "{1} in {0}")
    @CsvSource(delimiter = '|', textBlock = """
            README.md       | Hello | QueuePair[localQpn=2, remoteQpn=2,
            docs/iwarp.md   | OverTcp | Framing[crc=true, markers=true]
            docs/library.md | Picky | REJECTED 0bad
            docs/library.md | MyNic | QP 2 sends to QP 2 at 00:00:00:00:00:00
            """)
    void runs(String page, String name, String output, @TempDir Path scratch) throws Exception {
        String source = blocks(page)
                .filter(block -> block.contains("public class " + name + " "))
                .findFirst()
                .orElseThrow();
        Path file = Files.writeString(
                scratch.resolve(name + ".java"), source.replace("127.0.0.1", Invocation.freshLoopback()));
        Path log = scratch.resolve("log");

        Process program = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        file.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(program.waitFor()).as(Files.readString(log)).isZero();
            assertThat(Files.readString(log)).contains(output);
        } finally {
            program.destroyForcibly();
        }
    }

    /** These need a board or a peer, so they are only compiled, each as the body of a method. */
    @ParameterizedTest
    @CsvSource({"docs/ernic.md, 3", "docs/data.md, 1"})
    void fragmentsCompile(String page, int count, @TempDir Path scratch) throws IOException {
        List<String> fragments =
                blocks(page).filter(block -> !block.contains("public class ")).toList();
        assertThat(fragments).hasSize(count);
        Path file = Files.writeString(
                scratch.resolve("Fragments.java"),
                SURROUNDINGS.formatted(fragments.stream().collect(Collectors.joining("} {\n", "{\n", "}"))));
        ByteArrayOutputStream log = new ByteArrayOutputStream();

        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, log, log, "-proc:none", "-cp", System.getProperty("java.class.path"), file.toString());
        assertThat(status).as(log.toString(StandardCharsets.UTF_8)).isZero();
    }

    private static Stream<String> blocks(String page) throws IOException {
        return Pattern.compile("```java\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(ROOT.resolve(page)))
                .results()
                .map(block -> block.group(1));
    }
}
