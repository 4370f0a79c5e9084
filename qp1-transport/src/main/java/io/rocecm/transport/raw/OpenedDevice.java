package io.rocecm.transport.raw;

import io.rocecm.api.MacAddress;
import io.rocecm.transport.route.HostTables.Nic;
import io.rocecm.transport.route.HostView;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * The interface that a port is opened on, with all that an open port cannot follow.
 *
 * @param mtu by which libpcap sizes its buffers
 * @param vlan a tag that the kernel adds and removes
 */
record OpenedDevice(int index, String name, int mtu, OptionalInt vlan, boolean promiscuous) {
    /** Empty unless the named interface is there, up, and Ethernet. */
    static Optional<OpenedDevice> of(HostView view) {
        return view.named()
                .filter(named -> !named.mac().equals(MacAddress.ZERO))
                .map(named -> {
                    // Only on the parent can we choose the priority of each frame.
                    Nic nic = view.parentOf(named).orElse(named);
                    return new OpenedDevice(
                            nic.index(), nic.name(), nic.mtu(), nic.vlan(), view.usesOtherMacsThan(nic));
                });
    }
}
