package io.rocecm.capture.analysis;

import static io.rocecm.capture.analysis.Scene.rej;
import static io.rocecm.capture.analysis.Scene.rep;
import static io.rocecm.capture.analysis.Scene.req;
import static io.rocecm.capture.analysis.Scene.rtu;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Subject;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What rocecm itself sends to keep connections alive, and after a crash, is healthy. */
class RestartsAnalysisTest {
    private final Scene scene = new Scene();

    @ParameterizedTest
    @ValueSource(ints = {200, 1000, 5000, 60_000})
    void probesOfBothSides(int millis) {
        scene.client(req(1).localResponseTimeout(20).build())
                .server(rep(1).build())
                .client(rtu(1));
        for (int i = 0; i < 5; i++) {
            scene.after(Duration.ofMillis(millis)).server(rep(1).build()).client(rtu(1));
            scene.client(rep(~1).localQpn(Scene.CLIENT_QPN).build()).server(rtu(~1));
        }

        assertThat(scene.outcomes()).containsExactly(Outcome.OPEN);
        assertThat(scene.analysis().findings()).isEmpty();
    }

    @Test
    void aServerThatRetriesAtItsTimeoutStillLacksTheRtu() {
        scene.client(req(1).localResponseTimeout(20).build());
        for (int i = 0; i < 5; i++) {
            scene.server(rep(1).build()).client(rtu(1)).after(Duration.ofMillis(4300));
        }

        assertThat(scene.problems()).containsExactly("warning unconfirmed");
    }

    @Test
    void aClientRecoversFromReject10() {
        scene.connect(1)
                .client(req(2).build())
                .server(rej(2, RejectReason.STALE_CONNECTION).build());
        scene.server(Dreq.builder()
                        .localCommId(~1)
                        .remoteCommId(1)
                        .remoteQpn(Scene.CLIENT_QPN)
                        .build())
                .client(Scene.drep(~1))
                .connect(3);

        assertThat(scene.problems()).isEmpty();
        assertThat(scene.outcomes()).containsExactly(Outcome.CLOSED, Outcome.REJECTED, Outcome.OPEN);
    }

    @Test
    void aServerRecoversFromReject10() {
        scene.client(req(1).build()).server(rep(1).build());
        scene.client(rej(~1, RejectReason.STALE_CONNECTION)
                .localCommId(1)
                .subject(Subject.REP)
                .build());
        scene.server(rep(1).localQpn(41).build()).client(rtu(1));

        assertThat(scene.problems()).isEmpty();
        assertThat(scene.outcomes()).containsExactly(Outcome.OPEN);
    }
}
