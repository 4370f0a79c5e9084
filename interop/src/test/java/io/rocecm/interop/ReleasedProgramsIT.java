package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The Java of each release's docs, compiled against that release, on today's libraries. {@link NvmeIT} runs the acceptor. */
class ReleasedProgramsIT {
    /** The fragments of the other pages need a board or a peer. */
    private static final String OFFLINE_PAGES = "analyze|captures|codec|replay";

    private static final String FRAGMENTS = """
            import io.rocecm.api.*;
            import io.rocecm.capture.analysis.*;
            import io.rocecm.capture.file.*;
            import io.rocecm.capture.packet.*;
            import io.rocecm.capture.replay.*;
            import io.rocecm.codec.*;
            import io.rocecm.codec.cm.*;
            import io.rocecm.codec.frame.*;
            import java.net.*;
            import java.nio.file.Path;

            public class Fragments {
                static InetAddress client = ServiceAddress.parseHost("192.0.2.1");
                static InetAddress server = ServiceAddress.parseHost("192.0.2.2");
                static byte[] bytes =
                        Frame.builder().addresses(client, server).mad(Mad.of(1, Req.builder().build())).build().toBytes();

                public static void main(String[] arguments) throws Exception {
                    Path path = Path.of(arguments[0]);
                    %s
                }
            }
            """;

    @RegisterExtension
    final Lab lab = new Lab();

    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource("io.rocecm.interop.Release#earlier")
    void eachProgramPrintsWhatItDid(Release release) throws IOException {
        List<String> programs = release.javaBlocks(".*").stream()
                .filter(block -> Release.programIn(block).anyMatch(name -> !name.equals(NvmeIT.ACCEPTOR)))
                .toList();

        assertThat(programs).hasSizeGreaterThanOrEqualTo(4);
        for (String program : programs) {
            assertPrintsTheSame(release, release.compile(program, folder));
        }
    }

    @ParameterizedTest
    @MethodSource("io.rocecm.interop.Release#earlier")
    void soDoTheFragmentsThatNeedOnlyACapture(Release release) throws IOException {
        String fragments = release.javaBlocks(OFFLINE_PAGES).stream()
                .map(block -> "{\n" + block + "}\n")
                .collect(Collectors.joining());

        assertPrintsTheSame(release, release.compile(FRAGMENTS.formatted(fragments), folder));
    }

    private void assertPrintsTheSame(Release release, String name) throws IOException {
        Program then = start(release, name);
        Program now = start(Release.TODAY, name);

        assertThat(printed(now)).as(name).isNotEmpty().containsSubsequence(printed(then));
        assertThat(now.errors()).as(name).hasSizeLessThanOrEqualTo(then.errors().size());
    }

    private Program start(Release libraries, String name) throws IOException {
        String capture =
                Lab.ROOT.resolve("testdata/linux/roce-accept-ipv4.pcap").toString();
        return lab.isolated(
                Files.createTempDirectory(folder, "run"), "exec \"$@\"", libraries.java(folder, name, capture));
    }

    /** PSNs are drawn anew for each run. */
    private static List<String> printed(Program program) {
        return program.awaitSuccess().lines().stream()
                .map(line -> line.replaceAll("Psn=\\d+", "Psn="))
                .toList();
    }
}
