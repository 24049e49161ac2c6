package io.rowcast.node.settings;

import io.rowcast.ldap.DirectorySettings;
import java.util.List;
import java.util.Optional;

/** A pipe's name and links, which decide the keys that its tables take. A link that does not exist is left out. */
record Ends(String pipe, Optional<Address> from, List<Address> to) {
    boolean isFromFolder() {
        return from.filter(Address.OfFolder.class::isInstance).isPresent();
    }

    boolean isFromDirectory() {
        return from.filter(Address.OfDirectory.class::isInstance).isPresent();
    }

    /** Only that node knows what kind of link it is. */
    boolean isFromNode() {
        return from.filter(Address.OfNode.class::isInstance).isPresent();
    }

    boolean isToNode() {
        return to.stream().anyMatch(Address.OfNode.class::isInstance);
    }

    boolean isToDirectory() {
        return to.stream().anyMatch(Address.OfDirectory.class::isInstance);
    }

    boolean mayBeToServer() {
        return isToNode()
                || to.stream()
                        .anyMatch(address -> address instanceof Address.OfDirectory of
                                && of.directory() instanceof DirectorySettings.Server);
    }

    /** The one that the source's tables have without saying so. */
    Optional<String> progressColumn() {
        return from.flatMap(address ->
                address instanceof Address.OfDirectory of ? of.directory().progressColumn() : Optional.empty());
    }
}
