package io.rocecm.ernic;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.rocecm.ernic.RegisterDump.Finding;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RegisterDumpTest {
    static List<String> notations() {
        return List.of(
                "0x20300 0x0002023d\n0x20304 0xFFFF4000",
                "\uFEFFoffset,value\r\n\"0x20300\",\"0x2023D\"\r\n\r\n0x20304,0xffff4000,\r\n",
                "name;offset;value\nQPCONF;0x20300;0x2023d\nQPADVCONF;0x20304;0xffff4000",
                "offset,value,expected\n0x20304,0xffff4000,0x1\n0x20300,0x2023d,0x1",
                "mapped 0x40000 size 0x10\n0x20300 QP2_CONF 0x2023d\n\033[1;32m0x20304\033[0m 0xffff4000",
                "0020300    023d    0002    4000    ffff\n0020308",
                "xsct% mrd 0xA0020300 0x2\nA0020300:   0002023D\nA0020304:   FFFF4000\nxsct% ",
                "Zynq> md a0020300 2\na0020300: 0002023d ffff4000    =....@..",
                "# devmem 0x84020300\n0x0002023D\nroot@zcu:~# devmem 0x84020304 32\n0xFFFF4000",
                "Value at address 0xA0020300 (0xb6f1d300): 0x2023D\nRead at address  0xA0020304 (0xb6f1d304): 0xFFFF4000",
                "[Register] QPCONF=0x60300, value=0x2023d\n[Register] QPADVCONF=0x60304, value=0xffff4000",
                "[  12.500000] 0x20300 = 0x2023d # enabled\n[  12.600000] 0x20304 -> 0xffff4000 // 0x1234",
                "0xa0020300:\t0x0002023d\t0xffff4000",
                "32'h0002_0300 32'h0002_023D\n'h20304 = 32'd4294918144",
                "wr addr=18'h20300 data=32'b10_0000_0010_0011_1101\n0x0002_0304: 0xFFFF_4000",
                "0: 0x5\nhead 0x0 and tail 0x3\nat 0x7f001000 we put 0x1\nreg 0x60300 = 0x2023d\nreg 0x60304 = 0xffff4000",
                "Dump of 2026-03-01\n2026-03-01 10:00:00\n20300\t0002023d\n20304\tffff4000",
                "00020300  3d 02 02 00 00 40 ff ff  00 00 00 00 00 00 00 00  |=....@..........|\n00020310",
                "0020300 023d 0002 4000 ffff 0000 0000 0000 0000\n0020310",
                "00020300: 3d02 0200 0040 ffff 0000 0000 0000 0000  =....@..........",
                "000000 00000000 00000000 00000000 00000000\n*\n020300 0002023d ffff4000 00000000 00000000\n020310",
                "{\"register\":\"QPCONF\",\"offset\":131840,\"value\":131645}\n{\"type\":\"finding\"}\n"
                        + "{\"register\":\"QPADVCONF\",\"offset\":131844,\"value\":4294918144}");
    }

    @ParameterizedTest
    @MethodSource("notations")
    void readsWhatToolsPrint(String text) throws IOException {
        assertThat(entries(read(text)))
                .filteredOn(entry -> entry.value() != 0)
                .map(entry -> "%s %s %x".formatted(entry.qpn().getAsInt(), entry.register(), entry.value()))
                .containsExactly("2 QPCONF 2023d", "2 QPADVCONF ffff4000");
    }

    @Test
    void aStarRepeatsTheRowBefore() throws IOException {
        assertThat(entries(read("020360 00000001 00000002\n*\n020370")))
                .map(RegisterDump.Entry::value)
                .containsExactly(1, 2, 1, 2);
    }

    @Test
    void readsAnImageFromAPipe(@TempDir Path directory) throws Exception {
        Path pipe = directory.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        byte[] bar = new byte[0x7_0000];
        bar[0x6_0340] = 5;
        FutureTask<Path> writer = new FutureTask<>(() -> Files.write(pipe, bar));
        new Thread(writer).start();
        assertThat(entries(RegisterDump.reader(Generation.V3).origin(0x4_0000).read(pipe)))
                .filteredOn(entry -> entry.value() != 0)
                .map(RegisterDump.Entry::register)
                .containsExactly("SQPSN");
        writer.get();
    }

    @ParameterizedTest
    @CsvSource({"UTF-16LE, true", "UTF-16BE, true", "UTF-8, true", "UTF-8, false", "windows-1252, false"})
    void readsTextAsEditorsAndPowerShellSaveIt(Charset charset, boolean marked) throws IOException {
        byte[] saved = ((marked ? "\uFEFF" : "") + "0x20340 0x5 # after 5 \u00b5s\r\n").getBytes(charset);
        assertThat(entries(RegisterDump.reader(Generation.V3).read(new ByteArrayInputStream(saved))))
                .map(RegisterDump.Entry::value)
                .containsExactly(5);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "hello|no line has an address and a value",
                "131840,131645|line 1 does not hold whole 32-bit words",
                "0x20302 0x1|not a multiple of 4",
                "0x20300 0x100000000|registers have 32 bits",
                "hello~0x20304 0xFFFG|line 2 has an address but no value",
                "0x0002023D|value without its address",
                "0x20300 0x1~0x180100 0x1|line 2 lies outside a V3 window",
                "0x0 0x8cd1ff21|a global base of 0",
                "QP 2 QPCONF @0x180100 = 0x00000001|but a V3 does not",
                "0401400 00000001 00000000 00000000 00000000~0401420 00000001 00000000 00000000 00000000|od needs -A x",
                "00020300: 3d020200 0040ffff  =....@..|use xxd -e"
            })
    void refusesWhatItWouldHaveToGuess(String text, String message) {
        assertThatIOException().isThrownBy(() -> read(text.replace('~', '\n'))).withMessageContaining(message);
    }

    @Test
    void aDeviceItsImageAndOurOwnOutputAgree(@TempDir Path directory) throws IOException {
        Bench bench = connected();
        RegisterDump live = RegisterDump.reader(Generation.V3).read(bench.window);
        assertThat(live.findings()).isEmpty();
        assertThat(live.sections())
                .map(RegisterDump.Section::title)
                .containsExactly(
                        "ERNIC V3, 00:0a:35:01:02:03, 192.168.1.10",
                        "queue pair 1, enabled",
                        "queue pair 2, enabled, to QPN 291 at 192.168.1.20 via 02:11:22:33:44:55");

        ByteBuffer bar = ByteBuffer.allocate(0x8_0000).order(ByteOrder.LITTLE_ENDIAN);
        for (int offset = 0; offset < 0x4_0000; offset += 4) {
            bar.putInt(0x4_0000 + offset, bench.window.read(offset));
        }
        Path image = Files.write(directory.resolve("bar.bin"), bar.array());
        assertThat(RegisterDump.reader(Generation.V3)
                        .origin(0x4_0000)
                        .read(image)
                        .sections())
                .isEqualTo(live.sections());
        String printed = entries(live).stream().map(Object::toString).collect(Collectors.joining("\n"));
        assertThat(read(printed).sections()).isEqualTo(live.sections());
    }

    /** A dump with {@code ~} for its line ends, the finding's code, and some of its words. */
    static List<String[]> faults() {
        return Stream.of(
                        "20000: ffffffff|dead-device|all ones",
                        "20000: 00000000|device-disabled|enable bit",
                        "20004: 00000001|override-on|teardown",
                        "20004: 000a0004|retries-not-fatal|RecoNIC",
                        "app: buffer at 0x7100000000000000, masked 0x7100000000000000"
                                + "~reg 0x60330 = 0x1~reg 0x60338 = 0x3|sends-pending|2 sends",
                        "app: gave up, head 0x0 against tail 0x3~reg 0x60330 = 0x1~reg 0x60338 = 0x3|sends-pending|2 sends",
                        "00020330 00000002~00020388 0062xx01|unreadable-line|line 2 ",
                        "00020330 00000002~reg 0x20388 = 0x62xx01|unreadable-line|STATQP of QP 2",
                        "00020330 00000002~'h20388 = 32'h0062_xx01|unreadable-line|line 2 ",
                        "00020330 00000002~00020380 00000000 0000xx00 00000001|unreadable-line|line 2 ",
                        "reg 0x6006c = 0x9|bad-packets|ERRBUFWPTR is 9",
                        "reg 0x60184 = 0x1|bad-packets|INTSTS bit 0",
                        "reg 0x60094 = 0x2|fatal-queue-entries|IPKTERRQWPTR is 2",
                        "reg 0x60108 = 0x30000~reg 0x60130 = 0x0|nothing-received|no packet has come in",
                        "20300: 00000001~20350: 00000000 00000000|bad-configuration|without the peer's MAC",
                        "20130: 00070009|dropped-packets|7 incoming packets",
                        "20388: 00620001|fatal-queue-pair|queue pair 2 is fatal, with NAK syndrome 0x62 (remote access error)",
                        "20388: 00000002|receive-overflow|RQCI",
                        "20330: 00000007 00000000 00000002 00080008|sends-pending|3 sends",
                        "20330: 00000001 00000000 00000009 00080008|index-past-depth|SQPI at 9 in a ring of 8",
                        "20334: 00000001~2039c: 00000003|receives-pending|2 received messages",
                        "20300: 00000501|bad-configuration|MTU code 5",
                        "20300: 00000001~20348: 00000000|bad-configuration|without the peer's QPN",
                        "20300: 00000001~2034c: 00000000|no-retries|TIMEOUTCONF")
                .map(row -> row.replace('~', '\n').split("\\|"))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("faults")
    void pointsOutOneThingAndGuessesNoOther(String text, String code, String message) throws IOException {
        assertThat(read(text).findings()).singleElement().satisfies(finding -> {
            assertThat(finding.code()).isEqualTo(code);
            assertThat(finding.message()).contains(message);
        });
    }

    @Test
    void aLiveDeviceShowsWhatIsStuckAndTheFatalCode() throws IOException {
        Bench bench = connected();
        bench.window.write(0x2_0338, 4);
        bench.window.write(0x2_0388, 1);
        bench.memory.writeWord(bench.window.read(0x2_0088), 0x0002_0015);
        bench.window.write(0x2_0094, 1);
        bench.trace.clear();
        assertThat(RegisterDump.reader(Generation.V3)
                        .dma(bench.memory)
                        .read(bench.window)
                        .findings())
                .map(Finding::message)
                .satisfiesExactly(
                        fatal -> assertThat(fatal).endsWith("is fatal (code 0x15: wrong R_Key or no access)"),
                        stuck -> assertThat(stuck).contains("4 sends", "did not move", "fetched none"),
                        queue ->
                                assertThat(queue).endsWith("1 with queue pair 2, code 0x15: wrong R_Key or no access"));
    }

    @Test
    void aLogsOtherLinesAreCountedAndNotTakenForRegions() throws IOException {
        RegisterDump dump = read("starting\nhead 0x0 against tail 0x3\n\n" + "x".repeat(5000) + "\nreg 0x20340 = 0x5");
        assertThat(dump.linesPassedOver()).isEqualTo(3);
        assertThat(entries(dump)).map(RegisterDump.Entry::register).containsExactly("SQPSN");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ERROR: [SQPSN = 0x60340] = 0x5",
                "warning: reg 0x60340 = 0x5",
                "Note 0x60340 0x5",
                "{\"address\": \"0x60340\", \"value\": \"0x5\"}"
            })
    void aLogsLineIsNotTakenForOurOwnFinding(String text) throws IOException {
        assertThat(entries(read(text)))
                .map(entry -> entry.register() + "=" + entry.value())
                .containsExactly("SQPSN=5");
    }

    @Test
    void aSerialLogWithTheNoiseOfAResetIsNotTakenForAnImage() throws IOException {
        String log = "\0\u00ff\0\n" + "U-Boot is starting\n".repeat(10_000) + "\0" + "00020340: 00000005\n";
        RegisterDump dump = RegisterDump.reader(Generation.V3).read(new ByteArrayInputStream(log.getBytes(ISO_8859_1)));
        assertThat(entries(dump))
                .map(entry -> entry.register() + "=" + entry.value())
                .containsExactly("SQPSN=5");
    }

    @Test
    void aTableWithItsValuesFirstIsRefused() {
        assertThatIOException()
                .isThrownBy(() -> read("value,address\n0x00030010,0x20130"))
                .withMessageContaining("line 1 puts the values before the addresses");
    }

    @Test
    void aRegisterInACommentIsLeftOutButNotSilently() throws IOException {
        String transcript = "# run 1us\n# 125 ns: addr=32'h00020330 data=32'h00000002\n";
        assertThatIOException().isThrownBy(() -> read(transcript)).withMessageContaining("line 2 starts with #");

        RegisterDump dump = read(transcript + "0x20340 0x5");
        assertThat(dump.linesPassedOver()).isOne();
        assertThat(entries(dump)).map(RegisterDump.Entry::register).containsExactly("SQPSN");
    }

    @Test
    void aSmallBuildsLastPacketHasASecondReading() throws IOException {
        String text = "reg 0x60114 = 0x642304";
        assertThat(read(text).findings()).isEmpty();
        assertThat(RegisterDump.reader(Generation.V3)
                        .qpns(1, 31)
                        .read(new ByteArrayInputStream(text.getBytes(UTF_8)))
                        .findings())
                .map(Finding::message)
                .containsExactly(
                        "LSTOUTPKT may also mean QP 3 and PSN 0x321, if the build has 32 queue pairs (inferred)");
    }

    static Bench connected() throws IOException {
        Bench bench = new Bench(Generation.V3);
        bench.open(bench.withDma());
        bench.connect(ErnicOptions.NONE);
        return bench;
    }

    private static RegisterDump read(String text) throws IOException {
        return RegisterDump.reader(Generation.V3).read(new ByteArrayInputStream(text.getBytes(UTF_8)));
    }

    static List<RegisterDump.Entry> entries(RegisterDump dump) {
        return dump.sections().stream()
                .flatMap(section -> section.entries().stream())
                .toList();
    }
}
