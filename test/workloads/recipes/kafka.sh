# Kafka $1 from Maven Central, in the directories of apache/kafka. Maven has no bin/ scripts: see standins/kafka.
root=$SCRATCH/root
dependency() {
	echo "<dependency><groupId>$1</groupId><artifactId>$2</artifactId><version>$3</version></dependency>"
}
# The distribution adds a logging backend to what the server's POM asks for.
case $1 in
3.*) logging=$(dependency org.slf4j slf4j-reload4j 1.7.36) ;;
*) logging=$(for jar in core slf4j-impl 1.2-api; do dependency org.apache.logging.log4j "log4j-$jar" 2.25.3; done) ;;
esac
cat >"$SCRATCH/pom.xml" <<POM
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>test</groupId><artifactId>kafka</artifactId><version>0</version>
  <dependencies>$(for jar in kafka_2.13 kafka-tools; do dependency org.apache.kafka $jar "$1"; done) $logging</dependencies>
</project>
POM
# conda's Java brings its own certificate authorities; trust the machine's, as every other download here does.
trusted=/etc/ssl/certs/java/cacerts
[ ! -f $trusted ] || export MAVEN_OPTS="-Djavax.net.ssl.trustStore=$trusted ${MAVEN_OPTS:-}"
JAVA_HOME=$TOOLS/lib/jvm "$TOOLS/bin/mvn" --batch-mode --quiet --file "$SCRATCH/pom.xml" \
	-Dmaven.repo.local="$SCRATCH/maven" -DoutputDirectory="$root/opt/kafka/libs" dependency:copy-dependencies
mkdir -p "$root"/{opt/kafka/{bin,config},var/lib/kafka/data,etc/kafka/secrets,mnt/shared/config,home/appuser}
chown -R 1000:1000 "$root"/{opt/kafka,var/lib/kafka,etc/kafka,mnt/shared/config,home/appuser}
layer "$root"
