//! cuRAND's host API.

use std::sync::Arc;

use parking_lot::Mutex;
use warploom_cuda::library::{Context, Handle, Handles, Out};
use warploom_numerics::random::{Distribution, Engine, MOST_DIMENSIONS, Sequence, long_directions, short_directions};
use warploom_numerics::{Kind, Layout};
use warploom_runtime::Address;

use crate::entry::{Library, Reason, Result, bad_handle, entries, give, give_with, unsupported, version_part};
use crate::job::{Job, Operand, Source};

include!(concat!(env!("OUT_DIR"), "/curand.rs"));

static RANDOM: Library = Library {
    statuses: STATUSES,
    status_for: |reason| match reason {
        Reason::BadHandle => CURAND_STATUS_NOT_INITIALIZED,
        Reason::BadValue | Reason::Misaligned => CURAND_STATUS_OUT_OF_RANGE,
        Reason::BadSize => CURAND_STATUS_LENGTH_NOT_MULTIPLE,
        Reason::BadType | Reason::Unsupported => CURAND_STATUS_TYPE_ERROR,
        Reason::NoDevice => CURAND_STATUS_INITIALIZATION_FAILED,
        Reason::NoMemory => CURAND_STATUS_ALLOCATION_FAILED,
        Reason::NotRun | Reason::CopyFailed => CURAND_STATUS_LAUNCH_FAILURE,
        Reason::Panic | Reason::Vendor(_) => CURAND_STATUS_INTERNAL_ERROR,
    },
};

const VERSION: [i32; 3] = [10, 3, 1];
const SCRAMBLED: &str = "scrambled Sobol sequences; use CURAND_RNG_QUASI_SOBOL32 or CURAND_RNG_QUASI_SOBOL64";

static GENERATORS: Handles<Mutex<Generator>> = Handles::new();

struct Generator {
    engine: Engine,
    is_on_host: bool,
    stream: Handle,
    seed: u64,
    /// After all calls so far.
    position: u64,
    /// Moves on as jobs run, so each launch of a graph gets new numbers.
    sequence: Option<Arc<Mutex<Sequence>>>,
}

fn create(rng_type: u32, is_on_host: bool) -> Result<Handle> {
    let engine = match rng_type {
        100 | 101 => Engine::Xorwow,
        121 => Engine::Mrg32k3a,
        161 => Engine::Philox,
        200 | 201 | 203 => Engine::Sobol { dimensions: 1, is_long: rng_type == 203 },
        141 | 142 => return Err(unsupported("the generators MTGP32 and MT19937; use CURAND_RNG_PSEUDO_PHILOX4_32_10")),
        202 | 204 => return Err(unsupported(SCRAMBLED)),
        _ => return Err(Reason::BadType.because(format!("there is no curandRngType_t {rng_type}"))),
    };
    Context::selected()?;
    let generator = Generator { engine, is_on_host, stream: Handle::NULL, seed: 0, position: 0, sequence: None };
    Ok(GENERATORS.insert(generator.into()))
}

fn with(handle: Handle, access: impl FnOnce(&mut Generator) -> Result) -> Result {
    access(&mut GENERATORS.get(handle).map_err(|_| bad_handle("generator"))?.lock())
}

/// For a change after which the sequence is another.
fn restart(handle: Handle, change: impl FnOnce(&mut Generator) -> Result) -> Result {
    with(handle, |generator| change(generator).map(|()| generator.sequence = None))
}

impl Generator {
    fn is_quasirandom(&self) -> bool {
        matches!(self.engine, Engine::Sobol { .. })
    }

    /// The position stays.
    fn set_seed(&mut self, seed: u64) -> Result {
        Reason::BadType.unless(!self.is_quasirandom(), || "a quasirandom generator has no seed".into())?;
        self.seed = seed;
        Ok(())
    }

    fn set_position(&mut self, position: u64) -> Result {
        self.position = position;
        Ok(())
    }

    fn set_dimensions(&mut self, count: usize) -> Result {
        let Engine::Sobol { dimensions, .. } = &mut self.engine else {
            return Err(Reason::BadType.because("only a quasirandom generator has dimensions"));
        };
        let text = || format!("{count} dimensions are not within 1 to {MOST_DIMENSIONS}");
        Reason::BadValue.unless((1..=MOST_DIMENSIONS).contains(&count), text).map(|()| *dimensions = count)
    }

    /// All of them give the default order.
    fn accept_ordering(&self, ordering: u32) -> Result {
        let is_known = if self.is_quasirandom() { ordering == 201 } else { (100..=104).contains(&ordering) };
        Reason::BadValue.unless(is_known, || format!("this generator has no curandOrdering_t {ordering}"))
    }

    fn check(&self, distribution: Distribution, kind: Kind, count: usize) -> Result {
        let has_long_bits = matches!(self.engine, Engine::Sobol { is_long: true, .. });
        let suits = distribution != Distribution::Bits || has_long_bits == (kind.bytes() == 8);
        Reason::BadType.unless(suits, || "the generator gives integers of another width".into())?;
        if let Distribution::Poisson { mean } = distribution {
            Reason::BadValue.unless(mean > 0.0, || format!("lambda is {mean}"))?;
        }
        let granule = self.engine.granule(distribution);
        Reason::BadSize.unless(count.is_multiple_of(granule), || format!("{count} is not a multiple of {granule}"))
    }

    /// Only the width of the `kind` counts.
    fn generate(
        &mut self,
        name: &'static str,
        distribution: Distribution,
        kind: Kind,
        to: Address,
        count: usize,
    ) -> Result {
        self.check(distribution, kind, count)?;
        let new = || Arc::new(Sequence::new(self.engine, self.seed, self.position).into());
        let sequence = self.sequence.get_or_insert_with(new).clone();
        let source = if self.is_on_host { Source::Host(to) } else { Source::Device(to, 0) };
        let output = Operand::new("the output", source, Layout::vector(kind, count, 1)).written();
        let job = Job::new([output], move |[output], workers| {
            // SAFETY: the view is of as many results.
            unsafe { sequence.lock().fill(distribution, kind.bytes() == 8, (output.address(), count), workers) }
        });
        if self.is_on_host { job.run_here() } else { job.submit(name, self.stream, None) }?;
        self.set_position(self.engine.advance(self.position, distribution, count))
    }
}

fn normal(mean: impl Into<f64>, deviation: impl Into<f64>, is_logarithm: bool) -> Distribution {
    Distribution::Normal { mean: mean.into(), deviation: deviation.into(), is_logarithm }
}

/// `wanted` is the `curandDirectionVectorSet_t` that the function gives.
fn directions<T>(place: Out<*const T>, set: u32, wanted: u32, table: fn() -> &'static [T]) -> Result {
    if set == wanted + 1 {
        return Err(unsupported(SCRAMBLED));
    }
    Reason::BadValue.unless(set == wanted, || format!("the set {set} has vectors of another width"))?;
    give(place, table().as_ptr())
}

macro_rules! generators {
    ($($name:ident($($parameter:ident: $type:ty),*): $kind:ident = $distribution:expr;)*) => {$(entries! {
        RANDOM;
        fn $name(handle: Handle, to: Address, count: usize $(, $parameter: $type)*)
            => with(handle, |generator| generator.generate(stringify!($name), $distribution, Kind::$kind, to, count));
    })*};
}

generators! {
    curandGenerate(): I32 = Distribution::Bits;
    curandGenerateLongLong(): F64 = Distribution::Bits;
    curandGenerateUniform(): F32 = Distribution::Uniform;
    curandGenerateUniformDouble(): F64 = Distribution::Uniform;
    curandGenerateNormal(mean: f32, deviation: f32): F32 = normal(mean, deviation, false);
    curandGenerateNormalDouble(mean: f64, deviation: f64): F64 = normal(mean, deviation, false);
    curandGenerateLogNormal(mean: f32, deviation: f32): F32 = normal(mean, deviation, true);
    curandGenerateLogNormalDouble(mean: f64, deviation: f64): F64 = normal(mean, deviation, true);
    curandGeneratePoisson(mean: f64): I32 = Distribution::Poisson { mean };
}

entries! {
    RANDOM;
    fn curandCreateGenerator(handle: Out<Handle>, rng_type: u32) => give_with(handle, || create(rng_type, false));
    fn curandCreateGeneratorHost(handle: Out<Handle>, rng_type: u32) => give_with(handle, || create(rng_type, true));
    fn curandDestroyGenerator(handle: Handle) => GENERATORS.remove(handle).map(drop).map_err(|_| bad_handle("generator"));
    fn curandSetStream(handle: Handle, stream: Handle) => with(handle, |it| {
        it.stream = stream;
        Ok(())
    });
    fn curandSetPseudoRandomGeneratorSeed(handle: Handle, seed: u64) => restart(handle, |it| it.set_seed(seed));
    fn curandSetGeneratorOffset(handle: Handle, offset: u64) => restart(handle, |it| it.set_position(offset));
    fn curandSetQuasiRandomGeneratorDimensions(handle: Handle, count: u32)
        => restart(handle, |it| it.set_dimensions(count as usize));
    fn curandSetGeneratorOrdering(handle: Handle, ordering: u32) => with(handle, |it| it.accept_ordering(ordering));
    fn curandGenerateSeeds(handle: Handle) => with(handle, |_| Ok(()));
    fn curandGetDirectionVectors32(place: Out<*const u32>, set: u32) => directions(place, set, 101, short_directions);
    fn curandGetDirectionVectors64(place: Out<*const u64>, set: u32) => directions(place, set, 103, long_directions);
    fn curandGetScrambleConstants32(_place: Address) => Err(unsupported(SCRAMBLED));
    fn curandGetScrambleConstants64(_place: Address) => Err(unsupported(SCRAMBLED));
    fn curandGetVersion(version: Out<i32>) => give(version, VERSION[0] * 1000 + VERSION[1] * 100 + VERSION[2]);
    fn curandGetProperty(property: u32, value: Out<i32>) => give(value, version_part(VERSION, property)?);
}
