package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TimersTest {
    private record Running(CmId id, long deadline) {}

    @Test
    void firesLikeASortedListWhileTheClockWraps() {
        Random random = new Random(4791);
        List<CmId> ids = Stream.generate(MachineRig::looseId).limit(12).toList();
        Timers timers = new Timers();
        List<Running> model = new ArrayList<>();
        long start = Long.MAX_VALUE - 100;
        long now = start;
        for (int step = 0; step < 1000; step++) {
            CmId id = ids.get(random.nextInt(ids.size()));
            model.removeIf(running -> running.id() == id);
            if (random.nextInt(4) == 0) {
                timers.stop(id);
            } else {
                long nanos = 1 + random.nextInt(4);
                timers.start(id, now, nanos);
                model.add(new Running(id, now + nanos));
            }
            // The sort is stable, so equal deadlines stay in the order in which they were set.
            model.sort(Comparator.comparingLong(running -> running.deadline() - start));
            assertThat(timers.nextDeadline())
                    .isEqualTo(model.stream().mapToLong(Running::deadline).findFirst());

            now += random.nextInt(4) == 0 ? 1 : 0;
            while (!model.isEmpty() && model.get(0).deadline() == now) {
                assertThat(timers.takeDue(now)).isSameAs(model.remove(0).id());
            }
            assertThat(timers.takeDue(now)).isNull();
        }
        assertThat(now).isNegative();
    }

    @Test
    void moreLengthsThanAreRememberedStillFireInOrder() {
        Timers timers = new Timers();
        List<Running> model = new ArrayList<>();
        for (int round = 0; round < 3; round++) {
            for (long nanos = 200; nanos > 0; nanos--) {
                CmId id = MachineRig.looseId();
                timers.start(id, 0, nanos);
                model.add(new Running(id, nanos));
            }
        }

        model.sort(Comparator.comparingLong(Running::deadline));
        for (Running next : model) {
            assertThat(timers.takeDue(next.deadline())).isSameAs(next.id());
        }
    }

    @Test
    void theLengthsOfAUsualConnectionNeedOneQueueEach() {
        long[] lengths = {
            MachineRig.time(17), MachineRig.time(19), MachineRig.time(20), MachineRig.time(20) + MachineRig.time(17)
        };
        Timers timers = new Timers();
        List<CmId> ids = Stream.generate(MachineRig::looseId).limit(100).toList();

        for (int i = 0; i < ids.size(); i++) {
            timers.start(ids.get(i), i, lengths[i % lengths.length]);
        }

        assertThat(ids.stream().map(id -> id.timerQueue).distinct()).hasSize(lengths.length);
    }
}
