package io.rocecm.capture.file;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class HexInputTest {
    private static final String MAD = "01070203" + "00000000" + "0000000000000001" + "00140000" + "00000000"
            + "1111111122222222" + "2320617c" + "00".repeat(216) + "61626364";
    private static final String BTH = "6400ffff0000000100000000" + "8001000000000001" + MAD + "61626162";
    private static final String IP = "450001340000400040110000c0000201c0000202" + "c00012b701200000" + BTH;
    private static final String ETHERNET = "000000000000020000000001" + "0800" + IP;
    private static final String ACK = "1100ffff0000001100000005" + "1f000001" + "01020304";

    static Stream<Named<UnaryOperator<String>>> notations() {
        return Stream.of(
                Named.of("a frame a line", hex -> hex + "\n"),
                Named.of("upper case, CRLF", hex -> hex.toUpperCase(Locale.ROOT) + " \r\n\r\n"),
                Named.of("CR and marks", hex -> "\uFEFF" + hex + "\r"),
                Named.of("spaces", hex -> "\t" + hex.replaceAll("..", "$0\u00A0") + "\n"),
                Named.of("words of 16 bits", hex -> hex.replaceAll("....", "$0 ") + "\n"),
                Named.of("colons", hex -> hex.replaceAll("..(?!$)", "$0:") + "\n"),
                Named.of("one 0x", hex -> "0X" + hex + "\n"),
                Named.of("comments", hex -> "# first\n// cafe\n" + hex + " # 12\n"),
                Named.of("title and label", hex -> "What the board sent\nRTU: " + hex + "\n"),
                Named.of("Python", hex -> "frame = b'" + hex.replaceAll("..", "\\\\x$0") + "'\n"),
                Named.of(
                        "C",
                        hex -> "static const unsigned char pkt1[322] = {\n"
                                + wrap(hex, 8).replaceAll("\\w\\w", "0x$0, ").replace("\n", "/* ..#.ab.. */\n")
                                + "};\n"),
                Named.of("tcpdump -xx", hex -> "12:00:00.000001 IP a > b: UDP\n" + dump(hex, "\t0x%04x:  %s", 2)),
                Named.of("tcpdump -XX", hex -> dump(hex, "\t0x%04x:  %-40s %s", 2)),
                Named.of("colours", hex -> dump(hex, "\u001B[1;32m%08x:\u001B[0m %s", 2)),
                Named.of("short offsets", hex -> dump(hex, "%02x: %s", 1)),
                Named.of("groups without a colon", hex -> dump(hex, "%04x  %s", 2)),
                Named.of("remarks", hex -> dump(hex, "%04x  %-48s  %s <- is this right?", 1)),
                Named.of("xxd", hex -> dump(hex, "%08x: %-40s %s", 2)),
                Named.of(
                        "Wireshark",
                        hex -> "Frame 1: 322 bytes on wire\n    Data: 00112233445566778899\n\n"
                                + dump(hex, "%04x  %-48s  %s", 1)
                                + "\nReassembled TCP (2 bytes):\n0000  61 62   ab\n\n"),
                Named.of("spaces collapsed", hex -> dump(hex, "%04x %s%s", 1)),
                Named.of("double spaced", hex -> dump(hex, "%04x  %-48s  %s", 1).replace("\n", "\n\n")),
                Named.of(
                        "hexdump -C",
                        hex -> dump(hex, "%08x  %-48s |%s|", 1).replaceAll("(?s)00000080.*(?=000000e0)", "*\n")
                                + "%08x\n".formatted(hex.length() / 2)));
    }

    @ParameterizedTest
    @MethodSource("notations")
    void everyNotationGivesTheSameFrames(UnaryOperator<String> notation) throws IOException {
        List<String> frames = List.of(ETHERNET, IP, BTH, MAD, ETHERNET);

        assertThat(hexOf(frames.stream().map(notation).collect(joining()))).isEqualTo(frames);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4, 8, 16, 30, 32, 64})
    void wrappedFramesEndWhereTheirHeadersSay(int width) throws IOException {
        List<String> frames = List.of(ETHERNET, IP, BTH, MAD, MAD, ETHERNET);

        assertThat(hexOf(frames.stream().map(hex -> wrap(hex, width)).collect(joining())))
                .isEqualTo(frames);
    }

    @Test
    void shortFramesOnLinesOfTheirOwnStayApart() throws IOException {
        String noIcrc = IP.substring(0, IP.length() - 8);
        String cut = ETHERNET.substring(0, 192);
        List<String> frames = List.of(ACK, ACK, noIcrc, noIcrc, ACK, cut, cut);

        assertThat(hexOf(String.join("\n", frames))).isEqualTo(frames);
    }

    @Test
    void tellsWhichHeaderAFrameStartsWith() throws IOException {
        String cooked = "0800" + "0000" + "00000002" + "0001" + "0406" + "0200000000010000" + IP;
        String infiniband = "0002000100070002" + ACK + "0000";

        assertThat(read(String.join("\n", ETHERNET, IP, BTH, MAD, cooked, infiniband, ACK)))
                .extracting(CapturedFrame::linkType)
                .containsExactly(
                        LinkType.ETHERNET,
                        LinkType.RAW_IP,
                        LinkType.BTH,
                        LinkType.MAD,
                        LinkType.LINUX_COOKED_V2,
                        LinkType.INFINIBAND,
                        LinkType.BTH);
    }

    @Test
    void readsWhatPowerShellRedirects() throws IOException {
        assertThat(CaptureReaderTest.read(("\uFEFF" + IP + "\r\n").getBytes(UTF_16LE)))
                .extracting(CapturedFrame::capturedLength)
                .containsExactly(308);
    }

    @Test
    void takesTimesFromTcpdump() throws IOException {
        String dump = " IP a > b\n" + dump(IP, "\t0x%04x:  %s", 2);

        assertThat(read("23:59:59.5" + dump + "00:00:00.000000001" + dump + "1700000000.25" + dump))
                .extracting(CapturedFrame::time)
                .containsExactly(
                        Instant.ofEpochSecond(86_399, 500_000_000),
                        Instant.ofEpochSecond(86_400, 1),
                        Instant.ofEpochSecond(1_700_000_000, 250_000_000));
        assertThat(read(IP).get(0).hasTime()).isFalse();
    }

    @Test
    void deliversAFrameWithoutWaitingForTheNextLine() throws IOException {
        for (String sent : List.of(ETHERNET + "\n", dump(ETHERNET, "\t0x%04x:  %s", 2))) {
            assertThat(CaptureReader.open(CaptureReaderTest.livePipe(sent.getBytes(UTF_8)))
                            .next())
                    .isTrue();
        }
    }

    @Test
    void refusesWithLineAndColumn() {
        String dump = dump(IP, "%04x  %-48s  %s", 1);

        assertThatThrownBy(() -> read(IP + "\r\n45O0" + IP.substring(4)))
                .hasMessage("line 2, column 3: 'O' is not a hex digit");
        assertThatThrownBy(() -> read(" " + IP + "0")).hasMessageStartingWith("line 1, column 2: an odd number");
        assertThatThrownBy(() -> read("Dear all,\nhello")).hasMessageStartingWith("line 1, column 4: not a capture");
        assertThatThrownBy(() -> read(dump.replaceAll("0020 .*\n", "")))
                .hasMessage("line 3, column 1: the row's offset is 0x30, but 0x20 bytes came before it");
        assertThatThrownBy(() -> read(dump.replace("12 b7", "12 g7"))).hasMessageStartingWith("line 2, column 28:");
        assertThatThrownBy(() -> read("12:00:00.000001 IP a > b: UDP\n")).hasMessageContaining("-xx");
        assertThatThrownBy(() -> read("# nothing\n")).hasMessageContaining("no frames");
        assertThatThrownBy(() -> read("00".repeat(CaptureReader.MAX_FRAME_BYTES + 1)))
                .hasMessageContaining("past the limit");
    }

    private static List<CapturedFrame> read(String text) throws IOException {
        return CaptureReaderTest.read(text.getBytes(UTF_8));
    }

    private static List<String> hexOf(String text) throws IOException {
        return read(text).stream()
                .map(frame -> HexFormat.of().formatHex(frame.toByteArray()))
                .toList();
    }

    private static String wrap(String hex, int width) {
        return hex.replaceAll(".{1," + 2 * width + "}", "$0\n");
    }

    /** The format takes the offset, the bytes in groups and the text column. */
    private static String dump(String hex, String format, int groupBytes) {
        byte[] bytes = HexFormat.of().parseHex(hex);
        StringBuilder out = new StringBuilder();
        for (int at = 0; at < bytes.length; at += 16) {
            byte[] row = Arrays.copyOfRange(bytes, at, Math.min(at + 16, bytes.length));
            StringBuilder column = new StringBuilder();
            for (byte b : row) {
                column.append(b >= ' ' && b <= '~' ? (char) b : '.');
            }
            String groups = HexFormat.of().formatHex(row).replaceAll(".{" + 2 * groupBytes + "}", "$0 ");
            out.append(format.formatted(at, groups, column)).append('\n');
        }
        return out.toString();
    }
}
