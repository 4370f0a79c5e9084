package io.rocecm.capture.analysis;

import static io.rocecm.capture.analysis.Scene.rep;
import static io.rocecm.capture.analysis.Scene.req;
import static io.rocecm.capture.analysis.Scene.rtu;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.capture.decode.Decoder;
import io.rocecm.capture.file.CaptureReader;
import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.capture.file.LinkType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A number in a report is what people give to {@code decode --connection}. */
class ConnectionNumbersTest {
    @Test
    void aClientWithFixedIdsMakesANewConnectionEachTime() {
        Scene scene = new Scene().connect(1).disconnect(1).connect(1);
        assertThat(scene.outcomes()).hasSize(2);
        assertThat(decoded(scene, 2_000_000)).containsExactly(1L, 1L, 1L, 1L, 1L, 2L, 2L, 2L);
    }

    @Test
    void aMirrorMayRepeatFramesAndPutTheReplyFirst() {
        Scene scene = new Scene()
                .server(rep(1).build())
                .server(rep(1).build())
                .client(req(1).build())
                .client(rtu(1));
        assertThat(decoded(scene, 10)).containsOnly(1L);
    }

    @Test
    void otherProtocolsUseUpNumbers() throws IOException {
        Scene scene = new Scene();
        Path iwarp = Path.of(System.getProperty("rocecm.root"), "testdata", "linux", "iwarp-accept-ipv4.pcap");
        try (CaptureReader reader = CaptureReader.open(iwarp)) {
            while (reader.next()) {
                scene.add(reader.frame().toByteArray());
            }
        }
        assertThat(scene.connect(1).analysis().connections()).isEqualTo(2);
        assertThat(decoded(scene, 2_000_000)).startsWith(1L).endsWith(1L, 2L, 2L, 2L);
    }

    private static List<Long> decoded(Scene scene, long nanosApart) {
        Decoder decoder = new Decoder();
        List<Long> numbers = new ArrayList<>();
        for (int i = 0; i < scene.frames.size(); i++) {
            decoder.decode(CapturedFrame.of(i + 1, i * nanosApart, LinkType.ETHERNET, scene.frames.get(i)))
                    .ifPresent(frame -> numbers.add(frame.connection().orElse(0)));
        }
        return numbers;
    }
}
