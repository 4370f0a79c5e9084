package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Element;

/** {@code rocecm conform} against {@code listen} and {@code connect}, on loopback and the real clock. */
class ConformTest {
    private static final String HEAD = "rocecm-scenario 1\npeer listener\n";

    private final String address = Invocation.freshLoopback() + ":7471";

    @TempDir
    private Path scratch;

    private Invocation listen(String... options) throws InterruptedException {
        return Invocation.start(Stream.concat(Stream.of("listen", address, "--json"), Stream.of(options))
                        .toArray(String[]::new))
                .awaitOutput("listening");
    }

    private static String last(Invocation.Result result) {
        return result.out().get(result.out().size() - 1);
    }

    private static Element read(Path xml) throws Exception {
        return DocumentBuilderFactory.newDefaultInstance()
                .newDocumentBuilder()
                .parse(xml.toFile())
                .getDocumentElement();
    }

    @Test
    @Tag("slow")
    void ourListenerFailsNothing() throws Exception {
        Invocation listener = listen("--data", "cafe");
        Invocation.Result run = Invocation.run("conform", address, "--peer-data", "cafe", "--json");
        List<String> events = listener.interrupt().out();

        assertThat(last(run))
                .as("%s", run)
                .matches("\\{\"type\":\"summary\",\"passed\":5\\d,\"failed\":0,\"warned\":0,\"skipped\":\\d}");
        assertThat(run.status()).isZero();
        assertThat(events).noneMatch(line -> line.contains("endpoint-closed"));
    }

    @Test
    @Tag("slow")
    void ourClientFailsNothing() {
        Invocation tester = Invocation.start("conform", "--listen", address, "--peer-data", "beef");
        AtomicBoolean over = new AtomicBoolean();
        CompletableFuture<Void> clients = CompletableFuture.runAsync(
                () -> {
                    while (!over.get()) {
                        Invocation.run(
                                ("connect " + address + " --data beef --hold 1s --response-timeout 250ms --timeout 3s")
                                        .split(" "));
                    }
                },
                task -> new Thread(task).start());
        Invocation.Result run = tester.result();
        over.set(true);
        clients.join();

        assertThat(last(run)).as("%s", run).matches("1\\d passed, 0 failed, 0 warned, \\d skipped; --slow runs 2 more");
    }

    @Test
    void failuresAreShownFieldByFieldAndTextStaysText() throws Exception {
        Path failing = Files.writeString(
                scratch.resolve("a<&\">.scenario"),
                HEAD + "level required\nchecks ]]> <b> \u001b[2J \uFFFF\nsend REQ\nexpect REP deth.sourceQp=2\n");
        Files.writeString(scratch.resolve("b.scenario"), HEAD + "level advised\nchecks it\nsend REQ\nexpect REJ\n");
        Files.writeString(scratch.resolve("c.scenario"), HEAD + "level required\nneeds ipv6\nchecks it\nsend REQ\n");
        Path xml = scratch.resolve("report.xml");
        String pcap = scratch.resolve("run.pcap").toString();
        Invocation listener = listen();

        Invocation.Result text = Invocation.run(
                "conform", address, scratch.toString(), "handshake", "--junit", xml.toString(), "--pcap", pcap);
        Invocation.Result json = Invocation.run("conform", address, failing.toString(), "--json");
        listener.interrupt();

        assertThat(text.status()).isOne();
        assertThat(text.out())
                .map(String::strip)
                .contains(failing + ":6: the REP is not as wanted", "deth.sourceQp: wanted 2, seen 1", "warned   b")
                .noneMatch(line -> line.contains("\u001b"))
                .endsWith(
                        "2 distinct faults, worst first:",
                        "FAILED   a<&\">: the REP is not as wanted; deth.sourceQp is 1",
                        "warned   b: the peer sent a REP, where a REJ was due",
                        "",
                        "1 passed, 1 failed, 1 warned, 1 skipped");
        assertThat(last(json)).contains("\"faults\":[{\"verdict\":\"failed\",\"scenarios\":[\"a<&");
        assertThat(json.out().get(0))
                .contains(
                        "\"line\":6", "\"mismatches\":[{\"field\":\"deth.sourceQp\",\"wanted\":\"2\",\"seen\":\"1\"}]");
        Element suite = read(xml);
        assertThat(Stream.of("tests", "failures", "errors", "skipped").map(suite::getAttribute))
                .containsExactly("4", "1", "0", "1");
        Element first = (Element) suite.getElementsByTagName("testcase").item(0);
        assertThat(first.getAttribute("name")).isEqualTo("a<&\">");
        assertThat(first.getTextContent()).contains("]]> <b> \\u001b[2J ?", "wanted 2, seen 1");
        assertThat(Invocation.run("decode", pcap).out())
                .filteredOn(line -> line.contains(" DREP"))
                .hasSizeGreaterThanOrEqualTo(4);
    }

    @Test
    void aMissingPeerIsOneLineAndAnErrorInTheReports() throws Exception {
        Path xml = scratch.resolve("report.xml");
        Invocation.Result silent = Invocation.run("conform", address, "--timeout", "100ms");
        Invocation listener = listen();
        Invocation.Result closed = Invocation.run(
                "conform", address.replace(":7471", ":9"), "bad-icrc", "--json", "--junit", xml.toString());
        listener.interrupt();

        assertThat(List.of(silent.status(), closed.status())).containsOnly(1);
        assertThat(silent.out()).isEmpty();
        assertThat(silent.err())
                .startsWith("rocecm: nothing answers at " + address)
                .hasLineCount(1);
        assertThat(closed.out()).singleElement().asString().contains("\"skipped\":1,\"error\":\"nothing listens on");
        assertThat(read(xml).getAttribute("errors")).isEqualTo("1");
    }

    @Test
    void aSignalClosesTheConnection() throws Exception {
        Path holds = Files.writeString(
                scratch.resolve("holds.scenario"),
                HEAD
                        + "level required\nchecks it\nsend REQ on b\nexpect REP on b\nsend REQ localQpn=7\nexpect REP\nsend RTU\nwait 60s");
        Invocation listener = listen("--count", "3");
        Invocation tester = Invocation.start("conform", address, holds.toString(), "--json");
        listener.awaitOutput("\"remoteQpn\":7,\"sendPsn\"");

        Invocation.Result run = tester.interrupt();

        assertThat(run.status()).isOne();
        assertThat(last(run)).contains("the run was interrupted");
        assertThat(listener.result().out())
                .filteredOn(line -> line.contains("peer-disconnected"))
                .hasSize(3);
    }

    @Test
    void theResetRunsBeforeEachScenarioThatIsNotSkippedAndItsFailureEndsTheRun() throws Exception {
        Path log = scratch.resolve("resets");
        Invocation listener = listen();
        Invocation.Result run = Invocation.run(
                "conform", address, "two-connections", "fresh-ids", "--queue-pairs=1", "--reset", "echo >>" + log);
        Invocation.Result broken = Invocation.run("conform", address, "handshake", "--reset", "exit 3");
        listener.interrupt();

        assertThat(run.out().get(0)).startsWith("skipped").endsWith("it needs 2 queue pairs");
        assertThat(run.out().get(1)).startsWith("passed");
        assertThat(Files.readAllLines(log)).hasSizeGreaterThanOrEqualTo(2);
        assertThat(broken.status()).isOne();
        assertThat(broken.err()).contains("the reset failed: 'exit 3' ended with status 3");
    }

    @Test
    void scenariosCanBeListedPrintedAndExported() throws IOException {
        String folder = scratch.resolve("new").toString();
        Path file = Path.of(folder, "lost-rep.scenario");

        assertThat(Invocation.run("conform", "--export", folder).status()).isZero();
        assertThat(Invocation.run("conform", "--list", folder).out())
                .hasSizeGreaterThan(70)
                .containsExactlyInAnyOrderElementsOf(
                        Invocation.run("conform", "--list").out());
        assertThat(Invocation.run("conform", "--print", "Lost-Rep").out()).isEqualTo(Files.readAllLines(file));
        assertThat(Invocation.run("conform", "--list", "--json", "lost-re*").out())
                .hasSize(2);

        Files.writeString(file, "my work");
        assertThat(Invocation.run("conform", "--export", folder).err()).contains(file + " exists and differs");
        assertThat(file).hasContent("my work");
        assertThat(Invocation.run("conform", "--list", folder).err()).contains(file + ":1: a scenario starts with");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --json                          | give the ADDR:PORT
            ADDR nonesuch                   | 'nonesuch' is neither a built-in scenario nor a file
            ADDR client-mra                 | so it needs --listen
            ADDR client-*                   | none of these scenarios tests a listener
            ADDR --queue-pairs 0            | at least 1 queue pair
            ADDR --via qp1                  | not qp1
            ADDR --via iwarp                | not iwarp
            ADDR --timeout 11m              | at most 10 minutes
            ADDR --listen --from 127.0.0.1  | --from cannot go with --listen
            ADDR --junit /nonesuch/x.xml    | no such file or directory
            0.0.0.0:7471                    | not the address of one host
            """)
    void badUsageIsExplained(String arguments, String message) {
        Invocation.Result run = Invocation.run(("conform " + arguments.replace("ADDR", address)).split(" "));

        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains(message).hasLineCount(1);
    }
}
