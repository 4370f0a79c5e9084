package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.tools.Invocation.Result;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The dialogue with a bench, and what becomes of a bench that breaks it. */
class BenchProtocolTest {
    private static final String LISTEN = "listen 192.0.2.1:7471";

    /** 192.0.2.50 asks for 192.0.2.1, without padding. */
    private static final String WHO_HAS =
            "ffffffffffff0200000000320806" + "0001080006040001" + "020000000032c0000232" + "000000000000c0000201";

    private static final String IS_AT = "frame 0200000000320200c00002010806" + "0001080006040002"
            + "0200c0000201c0000201" + "020000000032c0000232" + "00".repeat(18);

    private Path socket;

    @BeforeEach
    void chooseTheSocket(@TempDir Path folder) {
        socket = folder.resolve("bench");
    }

    @Test
    void version1GoesAsInItsSample() throws Exception {
        String[] runs =
                Docs.read(Docs.ROOT.resolve("testdata/formats/bench-1.txt")).split("\n\\$ ", -1);
        assertThat(runs).hasSize(4);
        for (String run : List.of(runs).subList(1, runs.length)) {
            try (FakeBench bench = new FakeBench(socket, run.lines().findFirst().orElseThrow())) {
                assertThat(bench.dialogue).containsExactly(run.lines().toList().get(1));
                for (String line : run.lines().skip(2).toList()) {
                    if (line.startsWith("> ")) {
                        bench.say(line.substring(2));
                    } else if (line.startsWith("< ")) {
                        assertThat(bench.hear()).matches(line.substring(2).replace("...", "[0-9a-f]+"));
                    }
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"frame %s", "\ufeffFRAME\t %S \r", "\n \r\nframe\u00a00x%s"})
    void aLineIsTheSameHoweverItIsPrinted(String format) throws Exception {
        try (FakeBench bench = new FakeBench(socket, LISTEN)) {
            bench.say(format.formatted(WHO_HAS));
            bench.say("time                  0042\r");

            assertThat(List.of(bench.hear(), bench.hear())).containsExactly(IS_AT, "wait forever");
        }
    }

    @Test
    void noCutOrDamagedFrameEndsTheRun() throws Exception {
        try (FakeBench bench = new FakeBench(socket, "connect [2001:db8::2]:1 --address 2001:db8::1")) {
            String solicitation = bench.turn(0).get(0).substring("frame ".length());
            for (String frame : List.of(WHO_HAS, solicitation, WHO_HAS.replaceFirst("0806", "810000000806"))) {
                for (int end = 2; end <= frame.length(); end += 2) {
                    bench.say("frame " + frame.substring(0, end));
                    bench.say("frame " + frame.substring(0, end - 2) + "ff" + frame.substring(end));
                }
            }

            assertThat(bench.staySilent().out()).singleElement().asString().contains("neighbour discovery");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            time 99                  | time runs backwards, from 100 to 99 ns
            time 100.5               | the time '100.5' is not whole decimal nanoseconds
            time 1000000000000000000 | the time '1000000000000000000' is not
            time                     | the time '' is not
            frame                    | 'frame' needs hex digits
            frame abc                | the frame has an odd number of hex digits
            frame 0011xx33           | byte 2 of the frame is x: the design has left bits unknown
            frame 00 11              | byte 1 of the frame has ' ', which is not a hex digit
            value 0                  | 'value' came, but no register was being read
            value 100000000          | the value '100000000' has more than 32 bits
            wait 5                   | 'wait' is not frame, time or value
            """)
    void aBadLineEndsTheRunWithItsNumber(String line, String why) throws Exception {
        try (FakeBench bench = new FakeBench(socket, LISTEN)) {
            bench.turn(100);
            bench.say(line);

            assertBroken(bench, "line 2 from the bench: " + why);
        }
    }

    @Test
    void aFrameHasALimit() throws Exception {
        try (FakeBench bench = new FakeBench(socket, LISTEN)) {
            bench.say("frame " + "00".repeat(65_535));
            bench.say("frame " + "00".repeat(65_536));

            assertBroken(bench, "line 2 from the bench: the frame is longer than the limit of 65535 bytes");
        }
    }

    @Test
    void aReadNeedsItsValue() throws Exception {
        try (FakeBench bench = new FakeBench(socket, LISTEN + " --device sim")) {
            bench.say("time 0");
            assertThat(bench.hear()).isEqualTo("read 00020000");
            bench.say("frame " + WHO_HAS);
            bench.say("time 1");

            assertBroken(bench, "line 3 from the bench: a read is answered with 'value'");
        }
    }

    private static void assertBroken(FakeBench bench, String why) throws IOException {
        assertThat(bench.hear()).isEqualTo("end 2");
        Result result = bench.command.result();
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err().lines().skip(1)).first().asString().startsWith("rocecm: " + why);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "listen 192.0.2.1:1",
                "connect 192.0.2.50:1",
                "connect 192.0.2.50:1 --device sim --next-hop-mac 02:00:00:00:00:32",
                "rping -s",
                "rping -c -a 192.0.2.50",
                "conform 192.0.2.50:1",
                "conform 192.0.2.50:1 --next-hop-mac 02:00:00:00:00:32",
                "conform 192.0.2.1:1 --listen"
            })
    void aBenchThatVanishesIsReportedAndItsDesignIsNotBlamed(String command) throws Exception {
        FakeBench bench = new FakeBench(socket, command + " --address 192.0.2.1");
        bench.turn(7);
        bench.close();

        Result result = bench.command.result();
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).containsPattern("the bench has gone: it closed the socket after line \\d+, at 7 ns");
        assertThat(result.toString()).doesNotContain("answer", "internal error", "all ones");
    }

    @Test
    void aLineWithoutItsEndIsNamed() throws Exception {
        FakeBench bench = new FakeBench(socket, LISTEN);
        bench.write("time 1\r");
        bench.close();

        assertThat(bench.command.result().err()).contains("before its first line", "no line feed");
    }

    @Test
    void aSignalEndsAWaitForTheBenchOrForItsTurn() throws Exception {
        assertThat(start().awaitError("waiting").interrupt().status()).isZero();
        assertThat(socket.getParent()).isEmptyDirectory();

        try (FakeBench bench = new FakeBench(socket, LISTEN)) {
            bench.turn(0);

            assertThat(bench.command.interrupt().status()).isZero();
            assertThat(bench.hear()).isEqualTo("end 0");
        }
    }

    @Test
    void onlyADeadSocketIsReplaced() throws Exception {
        Files.writeString(socket, "precious");
        assertThat(start().result().err()).contains("is not a socket");
        assertThat(socket).hasContent("precious");
        Files.delete(socket);

        try (ServerSocketChannel other = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            other.bind(UnixDomainSocketAddress.of(socket));
            assertThat(start().result().err()).contains("cannot listen on " + socket);
        }

        Invocation first = start().awaitError("waiting");
        assertThat(start().result().err()).contains("another rocecm");
        assertThat(first.interrupt().status()).isZero();
    }

    private Invocation start() {
        return Invocation.start((LISTEN + " --via sim:" + socket).split(" "));
    }
}
