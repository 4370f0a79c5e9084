package io.rocecm.ernic.device;

import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Registers;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What all the queue pairs of an opened device share.
 *
 * @param allocator null if the rings belong to someone else
 */
public record Device(
        Registers registers,
        Settings settings,
        OwnAddresses addresses,
        @Nullable DmaAllocator allocator) {
    public static final String NOT_ADOPTED =
            "the driver was opened for adopting, which only an endpoint with a journal does";

    /** Where a device that someone else has brought up ends, or else the generation's highest. */
    public static int defaultLastQpn(Registers registers, int firstQpn, boolean broughtUpByUs) {
        int highest = registers.get(registers.highestQpField());
        int most = registers.generation().maxQpn();
        boolean set = !broughtUpByUs && registers.isSet(Field.DEVICE_ENABLE) && highest >= firstQpn;
        return set ? Math.min(highest, most) : most;
    }

    /** Those of the driver's own queue pairs that are enabled. */
    public static List<Integer> enabledHere(Registers registers, Settings settings) {
        return enabled(registers, IntStream.rangeClosed(settings.firstQpn(), settings.lastQpn()));
    }

    public static List<Integer> enabledElsewhere(Registers registers, Settings settings) {
        int highest = registers.isSet(Field.DEVICE_ENABLE) ? registers.get(registers.highestQpField()) : 0;
        return enabled(
                registers,
                IntStream.rangeClosed(2, Math.min(highest, registers.lastQpnInWindow()))
                        .filter(qpn -> qpn < settings.firstQpn() || qpn > settings.lastQpn()));
    }

    private static List<Integer> enabled(Registers registers, IntStream qpns) {
        return qpns.filter(qpn -> registers.at(qpn).isSet(Field.ENABLE)).boxed().toList();
    }
}
