# Ruby loads this first in every process. In one that runs RSpec or Minitest, it reports each test and selects the files.
# It requires no library, not even JSON: that could activate a gem before Bundler has chosen its version.
module InterlockProbe
  DIRECTORY = ENV["INTERLOCK_RUN"]
  TEST_FILE = %r{(?:_test|(?:\A|/)test_(?!helper)[^/]*)(?:\.rb)?\z}

  class << self
    # The test file that is being loaded, whether one failed to, and whether tests have begun to run.
    attr_accessor :loading, :load_failed, :running

    def wants?(path)
      FILES.nil? || FILES.include?(File.expand_path(path.to_s))
    end

    def start
      ENV.delete("INTERLOCK_RUN") # leave alone any runner that a test itself starts
      @file ||= File.open("#{DIRECTORY}/#{Process.pid}-#{object_id}.jsonl", "ab").tap { |file| file.sync = true }
      write(event: "start") unless @started
      @started = true
    end

    def finish
      write(event: "end")
      @started = false
    end

    # Write one of the lines that `interlock.runner.reports` reads.
    def write(record)
      @file.write("{#{record.map { |key, value| "#{json(key)}:#{json(value)}" }.join(",")}}\n")
    end

    def describe(error)
      error ? "#{error.class.name.to_s.split("::").last}: #{text(error.message).strip}" : ""
    end

    private

    def text(value)
      value.to_s.dup.force_encoding("UTF-8").scrub
    end

    def json(value)
      value.is_a?(Integer) ? value : "\"#{text(value).gsub(/["\\\x00-\x1f]/) { |each| format("\\u%04x", each.ord) }}\""
    end
  end

  module RSpecConfiguration
    def files_to_run
      super.select { |path| InterlockProbe.wants?(path) }
    end

    private

    def load_file_handling_errors(method, file)
      return super unless method == :load

      was_quitting = RSpec.world.wants_to_quit
      InterlockProbe.loading = file
      super
      RSpec.world.wants_to_quit = was_quitting # the other files still run, and the run still fails
    ensure
      InterlockProbe.loading = nil
    end
  end

  module RSpecReporter
    def report(*)
      InterlockProbe.start
      InterlockProbe.running = true
      super.tap { InterlockProbe.finish unless RSpec.world.wants_to_quit }
    end

    def fail_fast_limit_met?
      false
    end

    def notify_non_example_exception(error, *)
      InterlockProbe.start
      InterlockProbe.write(path: InterlockProbe.loading, status: "failed", detail: InterlockProbe.describe(error))
      super
    end

    def example_finished(example)
      about, result = example.metadata, example.execution_result
      path = File.expand_path(about[:rerun_file_path], START) # for a shared example, the file that includes it
      title = interlock_title(example)
      groups = example.example_group.parent_groups.reverse.map(&:description)
      InterlockProbe.write(
        path: path, name: [*groups, title].join(" > "), title: title,
        status: result.status == :pending ? "skipped" : result.status,
        detail: InterlockProbe.describe(result.exception),
        line: about[:absolute_file_path] == path ? about[:line_number] : 0
      )
      super
    end

    private

    # RSpec names an example that has no description after its last matcher, which differs from run to run.
    def interlock_title(example)
      return example.description unless example.metadata[:description_args].empty?

      unnamed = example.example_group.examples.select { |each| each.metadata[:description_args].empty? }
      "example #{unnamed.index(example).to_i + 1}"
    end
  end

  module MinitestOptions
    def process_args(*)
      super.merge(fail_fast: false)
    end
  end

  module MinitestRunnable
    def methods_matching(*)
      super.select { |name| InterlockProbe.wants?(instance_method(name).source_location.to_a.first) }
    end
  end

  module MinitestReporter
    def start
      InterlockProbe.start
      InterlockProbe.running = true
      super
    end

    def record(result)
      path, line = result.source_location
      title = result.name.to_s.sub(/\Atest_\d{4}_/, "") # a spec's number changes when one is added above it
      failure = result.failure
      InterlockProbe.write(
        path: File.expand_path(path.to_s, START), line: [line.to_i, 0].max,
        name: "#{result.klass}##{title}", title: title,
        status: result.skipped? ? "skipped" : result.passed? ? "passed" : "failed",
        detail: InterlockProbe.describe(failure.is_a?(Minitest::UnexpectedError) ? failure.error : failure)
      )
      super
    end

    def report
      InterlockProbe.finish
      super
    end
  end

  # Rake and Rails require each test file in turn, and stop at the first that does not load.
  module Loader
    private

    def require(name)
      path = Loader.test_file(name)
      return super unless path

      begin
        InterlockProbe.loading = path
        super
      rescue StandardError, ScriptError => error
        Loader.report(path, error) if InterlockProbe.wants?(path)
        false
      ensure
        InterlockProbe.loading = nil
      end
    end

    # Return the path of a test file that is required before any test runs, and not by another test file.
    def self.test_file(name)
      return if InterlockProbe.loading || InterlockProbe.running || !TEST_FILE.match?(name.to_s.b)

      path = File.expand_path(name.to_s)
      path if path.start_with?("#{START}/") && File.file?(path)
    end

    def self.report(path, error)
      warn "#{path}: #{InterlockProbe.describe(error)}"
      InterlockProbe.start
      InterlockProbe.write(path: path, status: "failed", detail: InterlockProbe.describe(error))
      InterlockProbe.load_failed = true
    end
  end

  if DIRECTORY
    START = Dir.pwd
    FILES = File.exist?("#{DIRECTORY}/files") ? File.read("#{DIRECTORY}/files", encoding: "UTF-8").split("\0") : nil
    Object.include(Loader) # not prepended to Kernel, whose `require` other libraries alias
    at_exit { exit 1 if InterlockProbe.load_failed } # the first to be registered runs last
    name_of = Module.instance_method(:name)
    TracePoint.new(:class) do |event|
      case name_of.bind(event.self).call
      when "RSpec::Core::Configuration" then event.self.prepend(RSpecConfiguration)
      when "RSpec::Core::Reporter" then event.self.prepend(RSpecReporter)
      when "Minitest::Runnable" then event.self.singleton_class.prepend(MinitestRunnable)
      when "Minitest::CompositeReporter"
        event.self.prepend(MinitestReporter)
        Minitest.singleton_class.prepend(MinitestOptions)
      end
    end.enable
  end
end
