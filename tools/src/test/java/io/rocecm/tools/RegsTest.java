package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.tools.cli.Exit;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RegsTest {
    static final String STALL = """
            A0020130:   00030010
            A0020330:   00000002
            A0020338:   00000005
            A0020388:   00620001
            """;

    @TempDir
    private Path scratch;

    @Test
    void printsFieldsAndThenFindings() throws IOException {
        assertThat(regs(Exit.DONE, save(STALL)))
                .containsSubsequence(
                        "global  INALLDRPPKTCNT    @0x020130 = 0x00030010  all=16 dropped=3",
                        "# queue pair 2",
                        "error fatal-queue-pair: queue pair 2 is fatal, with NAK syndrome 0x62",
                        "warning dropped-packets: 3 incoming",
                        "warning sends-pending: queue pair 2 has 3 sends");
    }

    @Test
    void readsItsOwnOutputBack() throws IOException {
        String text = regs(Exit.DONE, save(STALL));
        String json = regs(Exit.FAILED, save(STALL), "--json", "--check");
        assertThat(json.lines()).endsWith("{\"type\":\"summary\",\"registers\":4,\"errors\":1,\"warnings\":2}");
        assertThat(regs(Exit.DONE, save(text))).isEqualTo(text);
        assertThat(regs(Exit.DONE, save(json))).isEqualTo(text);
    }

    @Test
    void findsTheFatalCodeInDmaMemory() throws IOException {
        ByteBuffer bar = ByteBuffer.allocate(0x8_0000).order(ByteOrder.LITTLE_ENDIAN);
        bar.putInt(0x6_0000, 0x0201)
                .putInt(0x6_0088, 0x7000_0000)
                .putInt(0x6_0090, 64)
                .putInt(0x6_0094, 1);
        bar.putInt(0x6_0300, 1).putInt(0x6_0388, 1).putInt(0x1000, 0x0002_000A);
        Path file = Files.write(scratch.resolve("bar"), bar.array());
        assertThat(regs(Exit.DONE, file + "@0x40000", "--summary", "--dma", file + "@0x1000:4K:0x70000000"))
                .contains("queue pair 2 is fatal (code 0x0a: the peer sent a fatal NAK)")
                .doesNotContain("QPCONF");
        assertThat(file).hasBinaryContent(bar.array());
    }

    @Test
    void whatCannotBeReadIsOneLine() throws IOException {
        String missing = run(Exit.UNUSABLE, scratch.resolve("uio7").toString()).err();
        String misplaced = run(Exit.UNUSABLE, save(STALL), "--generation", "v4").err();
        assertThat((missing + misplaced).lines())
                .satisfiesExactly(
                        line -> assertThat(line).endsWith("uio7 does not exist"),
                        line -> assertThat(line).contains("no global or queue-pair register of a V4"));
    }

    @Test
    @Tag("slow")
    void aTextAtTheSizeLimitFitsASmallHeap() throws Exception {
        String line = "00020330: 00000002 00000000 00000005\n";
        String file = save(line.repeat((32 << 20) / line.length()));
        try (Launched regs = Launched.start(
                ProcessBuilder.Redirect.PIPE,
                List.of("-Xmx128m", Main.class.getName()),
                "regs --summary " + file + "@0")) {
            assertThat(regs.restOfOutput()).anyMatch(shown -> shown.contains("sends-pending"));
            assertThat(regs.status()).isZero();
        }
    }

    private String save(String text) throws IOException {
        return Files.writeString(scratch.resolve("dump.txt"), text).toString();
    }

    private static String regs(int status, String... args) {
        return String.join("\n", run(status, args).out());
    }

    private static Invocation.Result run(int status, String... args) {
        Invocation.Result result =
                Invocation.run(Stream.concat(Stream.of("regs"), Stream.of(args)).toArray(String[]::new));
        assertThat(result.status()).as(result.err()).isEqualTo(status);
        return result;
    }
}
