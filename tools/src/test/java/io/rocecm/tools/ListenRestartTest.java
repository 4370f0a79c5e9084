package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.tools.cli.Exit;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code listen} with a journal, with keep-alive, and with limits on its peers. */
class ListenRestartTest {
    private final String address = Invocation.freshLoopback() + ":7471";

    @TempDir
    private Path folder;

    private Path journal;

    @BeforeEach
    void nameTheJournal() {
        journal = folder.resolve("journal");
    }

    private String line(String options) {
        return "listen " + address + " " + options.replace("STATE", "--state " + journal);
    }

    private Invocation listen(String options) throws InterruptedException {
        return Invocation.start(line(options).split(" ")).awaitOutput("listening");
    }

    private String refusal(String options) {
        Invocation.Result result = Invocation.run(line(options).split(" "));
        assertThat(result.status()).isEqualTo(Exit.UNUSABLE);
        assertThat(result.err()).hasLineCount(1).doesNotContain("internal error");
        return result.err();
    }

    private Invocation connect(String options) {
        return Invocation.start(("connect " + address + " --json " + options).split(" "));
    }

    /** A client whose listener has ended, and left it connected. */
    private Invocation leftBehind(String device) throws InterruptedException {
        Invocation first = listen("STATE --keep-on-exit " + device);
        Invocation client = connect("--hold 1h").awaitOutput("established");
        first.awaitOutput("established");
        assertThat(first.interrupt().status()).isZero();
        return client;
    }

    private String mapped() throws IOException {
        return "--qpns 2-3 --drain-timeout 1ms --device " + Files.write(folder.resolve("registers"), new byte[0x40000]);
    }

    @Test
    void anAdoptedConnectionHasItsOldFieldsAndCountsLikeAnyOther() throws InterruptedException {
        Invocation first = listen("STATE --keep-on-exit --device none --json");
        Invocation client = connect("--hold 1h").awaitOutput("established");
        String established = first.awaitOutput("established").interrupt().out().get(2);

        Invocation next = listen("STATE --device none --json --count 1");
        assertThat(client.interrupt().status()).isZero();

        assertThat(next.result().out()).hasSize(3);
        assertThat(next.lines().get(0))
                .contains("\"adopted\"")
                .endsWith(established.substring(established.indexOf("\"peer\"")));
        assertThat(next.lines().get(2)).contains("\"disconnected\"", "peer-disconnected");
    }

    @ParameterizedTest
    @ValueSource(strings = {"#1 adopted with ", "1 established, 0 failed"})
    void holdEndsAnAdoptedConnection(String expected) throws Exception {
        String device = mapped();
        Invocation client = leftBehind(device);

        Invocation next = listen("STATE --hold 1ms --count 1 " + device + (expected.startsWith("#") ? "" : " --quiet"));

        assertThat(next.result().out()).anyMatch(line -> line.startsWith(expected));
        assertThat(client.result().out()).last().asString().contains("peer-disconnected");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--via udp", "--via qp1"})
    void theModelAdoptsNothingAndTellsThePeer(String via) throws InterruptedException {
        Invocation client = leftBehind(via);

        Invocation next = listen("STATE " + via);

        assertThat(client.result().out()).last().asString().contains("peer-disconnected");
        assertThat(connect("--hold 0").result().status()).isZero();
        assertThat(next.interrupt().out()).noneMatch(line -> line.contains("adopted"));
    }

    @Test
    void aFailedStartLeavesTheConnectionsAsTheyWere() throws Exception {
        String device = mapped();
        Invocation client = leftBehind(device);
        byte[] registers = Files.readAllBytes(folder.resolve("registers"));
        byte[] written = Files.readAllBytes(journal);

        assertThat(refusal("STATE --device none")).contains(journal + " belongs to another device");
        assertThat(journal).hasBinaryContent(written);
        assertThat(refusal("--state " + folder.resolve("other") + " " + device)).contains("queue pair");
        refusal("STATE " + device.replace("2-3", "4-5"));
        assertThat(refusal("STATE " + device + " --data " + "00".repeat(197))).contains("at most 196");
        assertThat(Invocation.run(("listen " + address.replace(":7471", ":0") + " --state " + journal + " " + device)
                                .split(" "))
                        .status())
                .isEqualTo(Exit.UNUSABLE);

        assertThat(folder.resolve("registers")).hasBinaryContent(registers);
        assertThat(listen("STATE " + device).interrupt().out())
                .first()
                .asString()
                .contains("adopted");
        assertThat(client.result().out()).last().asString().contains("peer-disconnected");
    }

    @Test
    void aFileThatIsNoJournalOrIsInUseIsRefused() throws Exception {
        Files.writeString(journal, "notes");
        assertThat(refusal("STATE")).contains(journal + " is not a rocecm journal");
        assertThat(journal).hasContent("notes");

        Files.delete(journal);
        Invocation owner = listen("STATE");
        assertThat(refusal("STATE")).contains(journal + " is in use");
        assertThat(owner.interrupt().status()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"STATE --via iwarp, --state is for RoCE", "--keep-on-exit, --keep-on-exit needs --state"})
    void anOptionWithNothingToActOnIsRefused(String options, String advice) {
        assertThat(refusal(options)).contains(advice);
        assertThat(journal).doesNotExist();
    }

    @Test
    void aJournalThatCannotBeWrittenIsOneLineAndStatus2() throws Exception {
        try (Launched listener = Launched.start(Redirect.PIPE, line("STATE --device none --quiet"))) {
            assertThat(listener.readLine()).startsWith("listening");
            Invocation held = connect("--hold 1h").awaitOutput("established");
            // Once it has grown, the journal is written anew under this name.
            Files.createDirectories(folder.resolve("journal.rocecm-new/in-the-way"));
            Invocation.run("bench", address, "--connections", "400", "--in-flight", "4");

            assertThat(listener.readError()).startsWith("rocecm: ").contains(journal + " cannot be written");
            assertThat(held.lines()).hasSize(1);
            assertThat(listener.signal().status()).isEqualTo(Exit.UNUSABLE);
            assertThat(listener.restOfErrors()).isEmpty();
            assertThat(held.result().out()).last().asString().contains("peer-disconnected");
        }
    }

    @Test
    void keepAliveEndsAConnectionWhoseServerHasGone() throws InterruptedException {
        Invocation listener = listen("STATE --keep-on-exit --device none --keep-alive 0");
        Invocation client = connect("--hold 1h --keep-alive 100ms --pcap " + folder.resolve("pcap"));
        listener.awaitOutput("established");
        // Only a server that has answered the client's question is probed.
        while (Invocation.run("decode", folder.resolve("pcap").toString()).out().stream()
                        .filter(line -> line.contains("RTU"))
                        .count()
                < 2) {
            Thread.sleep(50);
        }
        listener.interrupt();

        assertThat(client.result().out()).last().asString().contains("\"cause\":\"unreachable\"");
    }

    @Test
    void strangersAndGreedyPeersAreRejected() throws InterruptedException {
        String friend = Invocation.freshLoopback();
        Invocation listener = listen("--allow " + friend + " --max-per-peer 1 --keep-alive 1m");
        String twice = "bench " + address + " --connections 20 --in-flight 2 --from " + friend;

        assertThat(connect("--hold 0").result().out())
                .singleElement()
                .asString()
                .contains("\"reason\":28");
        assertThat(connect("--from " + friend).result().status()).isZero();
        assertThat(Invocation.run(twice.split(" ")).status()).isEqualTo(Exit.FAILED);
        assertThat(listener.interrupt().out()).anyMatch(line -> line.contains("(3): its address is at the limit"));
    }
}
