package dev.busbar.bus.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.cloud.bus.BusConstants;
import org.springframework.cloud.stream.binder.Binder;
import org.springframework.cloud.stream.binder.BinderFactory;
import org.springframework.cloud.stream.binder.Binding;
import org.springframework.cloud.stream.binder.ConsumerProperties;
import org.springframework.cloud.stream.binder.ExtendedConsumerProperties;
import org.springframework.cloud.stream.binder.ExtendedProducerProperties;
import org.springframework.cloud.stream.binder.ExtendedPropertiesBinder;
import org.springframework.cloud.stream.binder.HeaderMode;
import org.springframework.cloud.stream.binder.ProducerProperties;
import org.springframework.cloud.stream.config.BindingServiceProperties;
import org.springframework.integration.channel.DirectChannel;
import org.springframework.messaging.MessageChannel;
import org.springframework.messaging.MessageHandler;
import org.springframework.util.StringUtils;

/**
 * Binds the bus's channels with the settings of the stock bindings, {@code springCloudBusInput} and
 * {@code springCloudBusOutput}. It knows the few differences between brokers that settings cannot express.
 */
final class BusBinder {

    private static final String RABBIT_QUEUE_PREFIX = "anonymousGroupPrefix";

    private final Binder<MessageChannel, ConsumerProperties, ProducerProperties> binder;
    private final BindingServiceProperties settings;
    private final Participant self;
    private final boolean kafka;

    @SuppressWarnings("unchecked")
    BusBinder(BinderFactory binders, BindingServiceProperties settings, Participant self) {
        String name = settings.getBinder(BusConstants.INPUT);
        this.binder = (Binder<MessageChannel, ConsumerProperties, ProducerProperties>)
                binders.getBinder(name, MessageChannel.class);
        this.settings = settings;
        this.self = self;
        this.kafka = binder.getBinderIdentity().startsWith("kafka");
    }

    String destination(Topic topic) {
        return topic.below(settings.getBindingDestination(BusConstants.OUTPUT));
    }

    /** On Kafka, one key for all of a process's messages keeps them in one partition, and so in order. */
    Map<String, Object> brokerHeaders() {
        return kafka ? Map.of("kafka_messageKey", self.id().getBytes(UTF_8)) : Map.of();
    }

    /** Subscribes to a copy of every message from now on, whatever group the application's other consumers are in. */
    Binding<MessageChannel> bindConsumer(MessageHandler handler) {
        ConsumerProperties properties = new ConsumerProperties();
        if ((Object) binder instanceof ExtendedPropertiesBinder<?, ?, ?> extended) {
            Object extension = extended.getExtendedConsumerProperties(BusConstants.INPUT);
            BeanWrapper wrapper = new BeanWrapperImpl(extension);
            if (wrapper.isWritableProperty(RABBIT_QUEUE_PREFIX)) {
                wrapper.setPropertyValue(RABBIT_QUEUE_PREFIX, subscriptionName() + ".");
            }
            properties = new ExtendedConsumerProperties<>(extension);
        }
        properties.populateBindingName(BusConstants.INPUT);
        properties.setHeaderMode(
                settings.getConsumerProperties(BusConstants.INPUT).getHeaderMode());
        properties.setInstanceCount(1);
        properties.setInstanceIndex(0);
        properties.setMaxAttempts(1);
        properties.setMultiplex(true);
        DirectChannel channel = channel(BusConstants.INPUT);
        channel.subscribe(handler);
        String events = settings.getBindingDestination(BusConstants.INPUT);
        // Kafka's anonymous groups cannot be named, so there a group of one stands in.
        return binder.bindConsumer(
                events + "," + self.ownTopic().below(events), kafka ? subscriptionName() : null, channel, properties);
    }

    Producer bindProducer(Topic topic) {
        ProducerProperties properties = (Object) binder instanceof ExtendedPropertiesBinder<?, ?, ?> extended
                ? new ExtendedProducerProperties<>(extended.getExtendedProducerProperties(BusConstants.OUTPUT))
                : new ProducerProperties();
        properties.populateBindingName(BusConstants.OUTPUT);
        properties.setHeaderMode(
                settings.getProducerProperties(BusConstants.OUTPUT).getHeaderMode());
        properties.setUseNativeEncoding(properties.getHeaderMode() != HeaderMode.embeddedHeaders);
        DirectChannel channel = channel(destination(topic));
        return new Producer(channel, binder.bindProducer(destination(topic), channel, properties));
    }

    /** Shows whose queue or group it is. A configured group becomes its prefix, since ACLs are often set by prefix. */
    String subscriptionName() {
        String group = settings.getGroup(BusConstants.INPUT);
        String name = ((StringUtils.hasText(group) ? group + "." : "") + self.id()).replaceAll("[^\\w.-]", ".");
        // AMQP allows 255 bytes for the whole name. Both ends matter: the prefix, and the id's random part.
        return name.length() <= 120 ? name : name.substring(0, 88) + name.substring(name.length() - 32);
    }

    private static DirectChannel channel(String name) {
        DirectChannel channel = new DirectChannel();
        channel.setBeanName(name);
        channel.setLoggingEnabled(false);
        return channel;
    }

    record Producer(MessageChannel channel, Binding<MessageChannel> binding) {}
}
