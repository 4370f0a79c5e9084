package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.capture.file.CaptureReader;
import io.rocecm.tools.Invocation.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands, on a bench's wire and clock. */
class SimulatedWireTest {
    private static final String LISTEN = "listen 192.0.2.50:7471";
    private static final String CONNECT = "connect 192.0.2.50:7471 --address 192.0.2.1";

    @TempDir
    private Path folder;

    private record Pair(Result client, Result server, List<String> clientsDialogue, List<String> serversDialogue) {}

    private Pair join(String clientArguments, String serverArguments) throws Exception {
        try (FakeBench client = new FakeBench(folder.resolve("client"), clientArguments);
                FakeBench server = new FakeBench(folder.resolve("server"), serverArguments)) {
            FakeBench.cable(client, server);
            return new Pair(client.command.result(), server.command.interrupt(), client.dialogue, server.dialogue);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            192.0.2.50:1    | --from 192.0.2.1                 | --device none
            [2001:db8::2]:1 | --address 2001:db8::1            | --device sim --qpns 2-3
            [2001:db8::2]:1 | --address 2001:db8::1 --vlan 7   | --vlan 7 --vlan-priority 3
            192.0.2.50:1    | --address 192.0.2.1 --device sim | --mac 02:00:00:00:00:32
            """)
    void twoCommandsFindEachOtherAndConnect(String address, String client, String server) throws Exception {
        Pair run = join("connect " + address + " " + client, "listen " + address + " --count 1 " + server);

        for (Result end : List.of(run.client, run.server)) {
            assertThat(end.status()).as(end.toString()).isZero();
            assertThat(end.out()).anyMatch(line -> line.contains("established"));
            assertThat(end.err().lines())
                    .allMatch(
                            line -> line.matches(".*(waiting for a bench|switched off|has not drained|has VLAN 7).*"));
        }
        assertThat(run.clientsDialogue).endsWith("< end 0");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void theCommandsTimersTheirLogAndTheirCaptureAreOnTheBenchsClock() throws Exception {
        Path pcap = folder.resolve("run.pcap");
        Pair run = join(
                CONNECT + " --device none --hold 24h --json --pcap " + pcap,
                LISTEN + " --device none --delay 2s --count 1");

        List<Long> times = new ArrayList<>();
        try (CaptureReader reader = CaptureReader.open(pcap)) {
            while (reader.next()) {
                times.add(reader.frame().timeNanos());
            }
        }
        long replied = 2_000_004_000L;
        long held = replied + Duration.ofHours(24).toNanos();
        assertThat(times).startsWith(0L, 2000L, 2000L).endsWith(replied, replied, held, held + 2000);
        assertThat(run.client.out().get(0)).contains("\"time\":2.000004");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            connect 192.0.2.50:7471         | listen 192.0.2.50:7471 --count 1
            rping -c -a 192.0.2.50 -C 3 -V  | rping -s -a 192.0.2.50
            conform 192.0.2.50:7471 dreq-*  | listen 192.0.2.50:7471
            """)
    void aSeedDecidesEveryLine(String client, String server) throws Exception {
        String seeded = client + " --address 192.0.2.1 --seed ";
        Pair first = join(seeded + 1, server + " --seed 2");
        Pair again = join(seeded + 1, server + " --seed 2");

        assertThat(first.client.status()).as(first.client.toString()).isZero();
        assertThat(again).isEqualTo(first);
        assertThat(join(seeded + 3, server + " --seed 2").clientsDialogue).isNotEqualTo(first.clientsDialogue);
    }

    @Test
    void theDataPathIsTestedOnTheBenchsClock() throws Exception {
        String peer = LISTEN + " --region 8192 --echo --any-length --seed 2";
        String region = join(CONNECT, peer).server.out().get(0);

        String tester = "conform 192.0.2.50:7471 --address 192.0.2.1 --seed 1 --suite data --echo --";
        Result run = join(tester + region, peer).client;

        assertThat(run.status()).as(run.toString()).isZero();
        assertThat(run.out()).contains("passed   data-ip-fields", "passed   data-timeout-resend");
    }

    @Test
    void aDesignThatAnswersNoArpIsNamed() throws Exception {
        try (FakeBench bench = new FakeBench(folder.resolve("s"), CONNECT)) {
            Result result = bench.staySilent();

            assertThat(result.status()).isOne();
            assertThat(result.out()).singleElement().asString().contains("192.0.2.50 does not answer ARP");
            assertThat(result.err()).containsOnlyOnce("still asking");
            assertThat(bench.dialogue).endsWith("> time 3000000000", "< end 1");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTesterThatGetsNoArpReplyStillPrintsItsSummary(boolean benchVanishes) throws Exception {
        FakeBench bench =
                new FakeBench(folder.resolve("s"), "conform 192.0.2.50:1 handshake --address 192.0.2.1 --json");
        bench.turn(0);
        if (!benchVanishes) {
            bench.staySilent();
        }
        bench.close();

        assertThat(bench.command.result().status()).isEqualTo(2);
        assertThat(bench.command.lines()).singleElement().asString().contains("\"summary\"", "\"skipped\":1,\"error\"");
    }

    @Test
    void aDesignThatSendsNoRequestIsNotAskedAboutUdp() throws Exception {
        try (FakeBench bench = new FakeBench(folder.resolve("s"), "conform --listen 192.0.2.1:7471")) {
            assertThat(bench.staySilent().err())
                    .contains("no REQ came for 192.0.2.1:7471", "out of reset")
                    .doesNotContain("UDP");
        }
    }

    @Test
    void aFrameForAnotherMacIsRemarkedOn() throws Exception {
        Pair run = join(CONNECT + " --next-hop-mac 02:00:00:00:00:99", LISTEN);

        assertThat(run.server.err().lines())
                .hasSize(2)
                .last()
                .asString()
                .contains("sent to the MAC 02:00:00:00:00:99, but ours is 02:00:c0:00:02:32");
    }

    @ParameterizedTest
    @CsvSource({"connect 192.0.2.50:7174, listen 192.0.2.50:7174", "rping -c -a 192.0.2.50 -C 1, rping -s -a 192.0.2.50"
    })
    void theAckTimeoutReachesBothQueuePairs(String client, String server) throws Exception {
        Pair run = join(client + " --address 192.0.2.1 --ack-timeout 4s --trace-regs", server + " --trace-regs");

        assertThat(List.of(run.client.out(), run.server.out()))
                .allSatisfy(lines ->
                        assertThat(lines).anyMatch(line -> line.matches("QP 2 +TIMEOUTCONF.* ackTimeout=20 .*")));
    }

    @Test
    void theSavedWritesAreThoseThatABenchGets() throws Exception {
        Path saved = folder.resolve("writes.txt");
        Pair run = join(CONNECT + " --device sim --qpns 2-3 --trace-regs --save-regs " + saved, LISTEN + " --count 1");

        assertThat(Files.readAllLines(saved))
                .hasSize(run.client.out().size() - 2)
                .contains("write 00020360 c0000232")
                .isEqualTo(run.clientsDialogue.stream()
                        .filter(line -> line.startsWith("< write "))
                        .map(line -> line.substring(2))
                        .toList());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            connect 192.0.2.50:1 --via sim:S                                  | give --address
            listen 0.0.0.0:1 --via sim:S                                      | give --address
            listen 192.0.2.2:1 --via sim:S --address 192.0.2.1                | --address gives another
            listen 192.0.2.2:1 --via sim:S --interface lo                     | --interface cannot go
            listen 192.0.2.2:1 --via sim:S --vlan 4095                        | 4094
            listen 192.0.2.2:1 --via sim:S --vlan-priority 8                  | priority
            listen 192.0.2.2:1 --via sim:S/absent/s                           | no such file
            listen 192.0.2.2:1 --via sim:                                     | sim:PATH
            listen 127.0.0.1:1 --device sim                                   | needs --via sim:PATH
            listen 127.0.0.1:1 --seed 1                                       | --seed needs --via sim:PATH
            bench 192.0.2.2:1 --via sim:S                                     | needs a real wire
            rping -s -a 127.0.0.1 --ack-timeout 1ms                           | is for a client
            """)
    void aMistakeIsRefusedWithoutWaitingForABench(String arguments, String advice) throws IOException {
        Result result = Invocation.run(
                arguments.replace("sim:S", "sim:" + folder.resolve("s")).split(" "));

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err().lines()).singleElement().asString().contains(advice);
    }
}
