package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The example design and the two bench sides, in real simulators. */
class GatewareIT {
    private static final String NAME = "rocecm-" + System.getProperty("rocecm.version");
    private static final String STRICT = "CXXFLAGS=-Wall -Wextra -Werror";
    private static final Duration PATIENCE = Duration.ofMinutes(4);

    @RegisterExtension
    final Lab lab = new Lab();

    @TempDir
    Path folder;

    /** The widths are one of each type that Verilator gives a port, and some leave lanes of it unused. */
    @ParameterizedTest(name = "{0} on {1} bytes")
    @CsvSource(delimiter = '|', textBlock = """
            ''           |    | ''
            ANY_ICRC     | 64 | bad-icrc
            ANY_PORT     | 3  | unknown-port port-zero other-port-space
            ANY_DREQ_QPN | 13 | dreq-wrong-qpn
            ONE_REP      | 1  | lost-rep
            """)
    void theArchivesExampleFailsOnlyForItsFault(String fault, String bytes, String failing) {
        Path archive = Lab.ROOT.resolve("tools/target/" + NAME + ".tar.gz");
        lab.local("tar", "-xzf", archive.toString(), "-C", folder.toString()).awaitSuccess();
        Path example = folder.resolve(NAME + "/examples/gateware");
        // The sound design runs with the defaults. A slower clock saves the others some idle cycles.
        String[] design =
                fault.isEmpty() ? new String[0] : new String[] {"FAULT=" + fault, "BYTES=" + bytes, "PERIOD_NS=100"};

        for (Program run : List.of(make(example, "verilator", design), make(example, "cocotb", design))) {
            assertThat(run.awaitExit() == 0).isEqualTo(fault.isEmpty());
            assertThat(String.join(" ", scenarios(run, "failed"))).isEqualTo(failing);
            assertThat(scenarios(run, "passed")).hasSizeGreaterThan(fault.isEmpty() ? 50 : 40);
            if (fault.isEmpty()) {
                assertThat(scenarios(run, "warned")).isEmpty();
            }
        }
    }

    @Test
    void theDocumentedCommandBuildsABenchElsewhere() throws IOException {
        String build = Pattern.compile("run by: GatewareIT -->\n```sh\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Lab.ROOT.resolve("docs/gateware.md")))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        String script = """
                ROCECM_HOME=$1; cp "$1"/examples/gateware/*.v "$1"/examples/gateware/bench.cpp .
                %s
                "$1"/rocecm conform 192.0.2.50:7471 handshake --via sim:sim.sock --address 192.0.2.1 &
                obj_dir/bench
                wait $!
                """.formatted(build);

        Program run = lab.isolated(folder, script, Lab.ROOT.toString()).patience(PATIENCE);

        assertThat(run.awaitSuccess().lines()).anyMatch(line -> line.matches("passed +handshake"));
    }

    @ParameterizedTest
    @CsvSource({"verilator, 4", "cocotb, 4", "cocotb, 8"})
    void theDriversWritesReachAnAxiLiteSlaveLiveAndFromTheirFile(String simulator, int wordBytes) throws IOException {
        Path socket = folder.resolve("sim.sock");
        Path saved = folder.resolve("writes.txt");
        String connect =
                "exec \"$0\" connect 192.0.2.50:7471 --address 192.0.2.1 --device sim --qpns 2-3 --json \"$@\"";
        Program rocecm = lab.local("sh", "-c", connect, Lab.ROCECM, "--via=sim:" + socket, "--save-regs=" + saved);
        rocecm.awaitLine("waiting");
        Program bench = make(
                        Lab.ROOT.resolve("interop/gateware"),
                        simulator,
                        "WORD=" + wordBytes,
                        "BUILD=" + folder,
                        "SOCKET=" + socket,
                        "SAVED=" + saved)
                .awaitSuccess();

        // The slave only stores what is written, and nobody has brought it up.
        assertThat(rocecm.awaitSuccess().errors()).hasSize(2).last().asString().contains("the device is switched off");
        assertThat(rocecm.events("established")).hasSize(1);
        List<String> writes = Files.readAllLines(saved);
        assertThat(writes).contains("write 00020360 c0000232");
        assertThat(bench.lines().stream().filter(line -> line.startsWith("write ")))
                .isEqualTo(Stream.of(writes, writes, List.of("write 00000040 00000001"))
                        .flatMap(List::stream)
                        .toList());
        assertThat(bench.lines())
                .contains("rx stalled", "tx stalled")
                .anyMatch(line -> line.startsWith("refused: the write to 00000040 got the AXI response"));
    }

    private Program make(Path directory, String target, String... variables) {
        return lab.local(Stream.concat(
                                Stream.of("make", "-C", directory.toString(), target, STRICT), Stream.of(variables))
                        .toArray(String[]::new))
                .patience(PATIENCE);
    }

    private static List<String> scenarios(Program conform, String verdict) {
        return conform.lines().stream()
                .takeWhile(line -> !line.isEmpty()) // The list of distinct faults follows.
                .map(line -> line.split(" +", 3))
                .filter(words -> words[0].equalsIgnoreCase(verdict))
                .map(words -> words[1])
                .toList();
    }
}
