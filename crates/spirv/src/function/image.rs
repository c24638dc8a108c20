//! Images and samplers.

use spirv::{ImageOperands, Op};

use super::Body;
use super::Rule::{self, Does, Gives};
use super::library::Argument;
use crate::error::{Result, ensure};
use crate::types::{Image, Kind, Number, Type};
use crate::value::Value;

/// SPIR-V numbers channel orders and types from zero, and OpenCL from these.
const CL_R: u32 = 0x10b0;
const CL_SNORM_INT8: u32 = 0x10d0;
/// The signed integer types come right before this one, and the other unsigned ones after it.
const CL_UNSIGNED_INT8: u32 = 0x10da;

pub(super) fn rule(op: Op) -> Option<Rule> {
    Some(match op {
        Op::SampledImage => Gives(|b| b.sampled_image()),
        Op::Image => Gives(|b| Ok(b.next_sampled_image()?.0)),
        Op::ImageSampleExplicitLod => {
            Gives(|b| b.next_sampled_image().and_then(|(it, sampler)| b.read(it, Some(sampler))))
        }
        Op::ImageRead => Gives(|b| b.next().and_then(|image| b.read(image, None))),
        Op::ImageWrite => Does(|b| b.write()),
        Op::ImageQueryOrder => Gives(|b| b.enumerator("get_image_channel_order", CL_R)),
        Op::ImageQueryFormat => Gives(|b| b.enumerator("get_image_channel_data_type", CL_SNORM_INT8)),
        Op::ImageQuerySize | Op::ImageQuerySizeLod => Gives(|b| b.size()),
        _ => return None,
    })
}

fn shape(image: &Value) -> Result<Image> {
    if let Type::Image(shape) = image.ty { Ok(shape) } else { Err(format!("{} is not an image", image.ty)) }
}

/// What ends the name of the function that reads or writes such texels.
fn texel_suffix(texel: Number, is_signed: bool) -> Result<&'static str> {
    match (texel.kind, texel.bits) {
        (Kind::Real, 32) => Ok("f"),
        (Kind::Real, 16) => Ok("h"),
        (Kind::Integer, 32) => Ok(if is_signed { "i" } else { "ui" }),
        _ => Err(format!("{texel} is not a texel")),
    }
}

impl Body<'_, '_> {
    fn sampled_image(&mut self) -> Result<Value> {
        let (image, sampler) = (self.next()?, self.next_of(Type::Sampler)?);
        let pair = Value::undefined(Type::SampledImage(shape(&image)?));
        let half = self.emit(pair.ty.clone(), format_args!("insertvalue {pair}, {image}, 0"));
        Ok(self.emit(pair.ty, format_args!("insertvalue {half}, {sampler}, 1")))
    }

    fn next_sampled_image(&mut self) -> Result<(Value, Value)> {
        let pair = self.next()?;
        let Type::SampledImage(shape) = pair.ty else { return Err(format!("{} is not a sampled image", pair.ty)) };
        let image = self.emit(Type::Image(shape), format_args!("extractvalue {pair}, 0"));
        Ok((image, self.emit(Type::Sampler, format_args!("extractvalue {pair}, 1"))))
    }

    /// OpenCL C takes exactly 1, 2 or 4 components, and SPIR-V any number that is enough.
    fn next_coordinates(&mut self, shape: Image) -> Result<Value> {
        let (given, needed) = (self.next()?, shape.axes + u32::from(shape.is_array));
        let ty = given.ty.number()?;
        ensure!(ty.bits == 32 && ty.lanes >= needed, "{ty} is no position in an {}_t", shape.stem());
        let (mut lanes, count) = (self.lanes(&given)?, needed.next_power_of_two());
        lanes.resize(count as usize, Value::zero(ty.scalar()));
        self.construct(ty.times(count).into(), &lanes)
    }

    /// Reads the image operands. Gives `None` for integers of which they do not say whether they are signed.
    fn next_signedness(&mut self, texel: Number) -> Result<Option<bool>> {
        let given = ImageOperands::from_bits_retain(self.operands.optional().unwrap_or(0));
        let signs = ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND;
        // An image has one level, so the level of detail is of no consequence.
        let others = given - signs - ImageOperands::LOD - ImageOperands::NONTEMPORAL;
        ensure!(others.is_empty(), "the image operands {:#x} are not supported", others.bits());
        Ok((texel.kind == Kind::Real || given.intersects(signs)).then(|| !given.contains(ImageOperands::ZERO_EXTEND)))
    }

    fn has_signed_channels(&mut self, image: &Value) -> Result<Value> {
        let channel_type =
            self.call_on(Number::INT, "get_image_channel_data_type", std::slice::from_ref(image), true)?;
        Ok(self.compare("icmp ult", &channel_type, &Value::int(CL_UNSIGNED_INT8)))
    }

    fn read(&mut self, image: Value, sampler: Option<Value>) -> Result<Value> {
        let (shape, result) = (shape(&image)?, self.result.number()?);
        let texel = if shape.is_depth { Number::FLOAT } else { result.times(4) };
        let values = Vec::from_iter([image.clone()].into_iter().chain(sampler).chain([self.next_coordinates(shape)?]));
        let read = |b: &mut Self, is_signed| {
            b.call_on(texel, &format!("read_image{}", texel_suffix(texel, is_signed)?), &values, true)
        };
        let value = match self.next_signedness(texel)? {
            Some(is_signed) => read(self, is_signed)?,
            None => {
                let (is_signed, signed, unsigned) =
                    (self.has_signed_channels(&image)?, read(self, true)?, read(self, false)?);
                self.select(&is_signed, &signed, &unsigned)
            }
        };
        let lanes = Vec::from_iter(self.lanes(&value)?.into_iter().cycle().take(result.lanes as usize));
        self.construct(result.into(), &lanes)
    }

    fn write(&mut self) -> Result {
        let image = self.next()?;
        let shape = shape(&image)?;
        let (at, mut texel) = (self.next_coordinates(shape)?, self.next()?);
        let ty = texel.ty.number()?;
        if shape.is_depth && ty.lanes > 1 {
            texel = self.extract(&texel, 0)?;
        }
        let write = |b: &mut Self, is_signed| {
            let [image, at, texel] =
                [(&image, true), (&at, true), (&texel, is_signed)].map(|(it, sign)| Argument::new(it.clone(), sign));
            b.call_built_in(
                Type::Void,
                &format!("write_image{}", texel_suffix(ty, is_signed)?),
                &[image?, at?, texel?],
            );
            Ok(())
        };
        match self.next_signedness(ty)? {
            Some(is_signed) => write(self, is_signed),
            None => self.has_signed_channels(&image).and_then(|is_signed| self.either_way(&is_signed, write)),
        }
    }

    fn enumerator(&mut self, query: &str, first: u32) -> Result<Value> {
        let image = self.next()?;
        shape(&image)?;
        let value = self.call_on(Number::INT, query, &[image], true)?;
        let number = self.binary("sub", &value, &Value::int(first));
        self.resize(&number, self.result.number()?, false)
    }

    fn size(&mut self) -> Result<Value> {
        const AXES: [&str; 3] = ["get_image_width", "get_image_height", "get_image_depth"];
        let (image, result) = (self.next()?, self.result.number()?);
        let shape = shape(&image)?;
        let axes = AXES.into_iter().take(shape.axes as usize).map(|query| (query, Number::INT));
        let mut sizes = Vec::new();
        for (query, ty) in axes.chain(shape.is_array.then_some(("get_image_array_size", Number::LONG))) {
            let size = self.call_on(ty, query, std::slice::from_ref(&image), true)?;
            sizes.push(self.resize(&size, result.scalar(), false)?);
        }
        sizes.resize(result.lanes as usize, Value::zero(result.scalar()));
        self.construct(result.into(), &sizes)
    }
}
