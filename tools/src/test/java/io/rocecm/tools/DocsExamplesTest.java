package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.tools.Docs.Block;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Compiles every Java block of the docs, and runs each whole program in a JVM of its own. */
class DocsExamplesTest {
    private static final String CLASS_PATH = System.getProperty("java.class.path");
    private static final String SERVER = "NvmeAcceptor";
    private static final Map<String, String> OUTPUTS = Map.ofEntries(
            Map.entry("Hello", "QueuePair[localQpn=2, remoteQpn=2,"),
            Map.entry("OverTcp", "Framing[crc=true, markers=true]"),
            Map.entry("Picky", "REJECTED 0bad"),
            Map.entry("MyNic", "QP 2 sends to QP 2 at 00:00:00:00:00:00"),
            Map.entry(SERVER, "listening on 127."));
    private static final Set<String> PROGRAMS = new TreeSet<>();

    /** What a fragment may take for granted. */
    private static final String FRAGMENT = """
            import static org.assertj.core.api.Assertions.*;
            import io.rocecm.api.*;
            import io.rocecm.capture.analysis.*;
            import io.rocecm.capture.file.*;
            import io.rocecm.capture.packet.*;
            import io.rocecm.capture.replay.*;
            import io.rocecm.codec.*;
            import io.rocecm.codec.cm.*;
            import io.rocecm.codec.frame.*;
            import io.rocecm.ernic.*;
            import io.rocecm.ernic.model.*;
            import io.rocecm.testkit.conform.*;
            import io.rocecm.testkit.generate.*;
            import io.rocecm.transport.*;
            import java.net.*;
            import java.nio.ByteBuffer;
            import java.nio.file.Path;
            import net.jqwik.api.*;

            class %s {
                interface Gateware { void start(int qpn); void stop(int qpn); }
                interface MyParser { static int psn(byte[] frame) { return 0; } }
                Connection connection; ConnectionRequest request; Transport wire; QueuePairPort device; Gateware gateware;
                Path path; InetAddress client, server; byte[] bytes;
                %s
            }
            """;

    private static final String INTEROP_TEST = """
            package io.rocecm.interop;
            import static org.assertj.core.api.Assertions.*;
            import io.rocecm.codec.cm.*;
            import org.junit.jupiter.api.*;
            import org.junit.jupiter.api.extension.*;
            """;

    @TempDir
    private static Path scratch;

    @BeforeAll
    static void everyBlockCompiles() throws IOException {
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-implicit:none", "-cp", CLASS_PATH));
        arguments.addAll(List.of("-d", scratch.toString()));
        arguments.addAll(List.of(
                "-sourcepath", Docs.ROOT.resolve("interop/src/test/java").toString()));
        for (Block block : Docs.blocks()) {
            if (block.language().equals("java")) {
                arguments.add(save(block).toString());
            }
        }
        ByteArrayOutputStream log = new ByteArrayOutputStream();

        int status = ToolProvider.getSystemJavaCompiler().run(null, log, log, arguments.toArray(String[]::new));
        assertThat(status).as(log.toString(StandardCharsets.UTF_8)).isZero();
        assertThat(PROGRAMS).containsExactlyInAnyOrderElementsOf(OUTPUTS.keySet());
    }

    @ParameterizedTest
    @FieldSource("PROGRAMS")
    void runs(String name) throws Exception {
        Path log = scratch.resolve(name + ".log");
        Process program = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        scratch + System.getProperty("path.separator") + CLASS_PATH,
                        name,
                        Invocation.freshLoopback())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            if (name.equals(SERVER)) {
                while (program.isAlive() && !Files.readString(log).contains(OUTPUTS.get(name))) {
                    Thread.sleep(10);
                }
            } else {
                assertThat(program.waitFor()).as(Files.readString(log)).isZero();
            }
            assertThat(Files.readString(log)).contains(OUTPUTS.get(name));
        } finally {
            program.destroyForcibly().waitFor();
        }
    }

    private static Path save(Block block) throws IOException {
        String text = block.text().replace("127.0.0.1", Invocation.freshLoopback());
        List<String> program = Docs.find("(?m)^public class (\\w+)", text);
        PROGRAMS.addAll(program);
        String name = program.isEmpty() ? block.place().replaceAll("\\W", "_") : program.get(0);
        if (text.startsWith("class ")) {
            text = INTEROP_TEST + text;
        } else if (program.isEmpty()) {
            text = FRAGMENT.formatted(
                    name, text.startsWith("@") ? text : "void run() throws Exception {\n" + text + "}");
        }
        return Files.writeString(scratch.resolve(name + ".java"), text);
    }
}
