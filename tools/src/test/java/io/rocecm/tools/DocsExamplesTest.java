package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compiles and runs the programs that the docs show, each in a JVM of its own, which must then end by itself. */
class DocsExamplesTest {
    private static final Path ROOT = Path.of(System.getProperty("rocecm.root"));

    @ParameterizedTest(name = "{1} in {0}")
    @CsvSource(delimiter = '|', textBlock = """
            README.md       | Hello | QueuePair[localQpn=2, remoteQpn=2,
            docs/iwarp.md   | OverTcp | Framing[crc=true, markers=true]
            docs/library.md | Picky | REJECTED 0bad
            docs/library.md | MyNic | QP 2 sends to QP 2 at 00:00:00:00:00:00
            """)
    void runs(String page, String name, String output, @TempDir Path scratch) throws Exception {
        String source = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(ROOT.resolve(page)))
                .results()
                .map(block -> block.group(1))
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
}
