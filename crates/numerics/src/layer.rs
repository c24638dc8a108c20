//! A matrix product with the steps that follow it in a neural network.

use crate::elementwise::{add, copy, map, scale};
use crate::{View, Wide, Workers, multiply};

/// GELU is `x/2 * (1 + tanh(SLOPE * (x + CUBIC * x³)))`.
const SLOPE: f32 = 0.797_884_6;
const CUBIC: f32 = 0.044_715;

#[derive(Clone, Copy)]
pub enum Activation<'a> {
    None,
    Relu,
    /// May keep its input.
    Gelu(Option<View<'a>>),
    /// Multiplies by the derivative at the inputs that were kept.
    GeluGradient(View<'a>),
}

/// `d = activation(alpha * a * b + beta * c + bias)`
pub struct Layer<'a> {
    pub product: (Wide, View<'a>, View<'a>),
    pub addend: (Wide, View<'a>),
    /// As large as `d`.
    pub bias: Option<View<'a>>,
    pub activation: Activation<'a>,
    pub d: View<'a>,
    /// Gets the sum of each row of `d`, before that is rounded.
    pub row_sums: Option<View<'a>>,
}

impl Layer<'_> {
    pub fn run(&self, workers: Workers) {
        let &Self { product: (alpha, a, b), addend: (beta, c), bias, activation, d, row_sums } = self;
        let (working, mut memory) = (d.kind().working(), Vec::new());
        // Short floats are rounded only once.
        let sum = if d.kind() == working { d } else { View::zeros(&mut memory, working, d.size()) };
        match bias {
            Some(bias) => add((beta, c), (Wide::ONE, bias), sum, workers),
            None if beta == Wide::ZERO => {}
            None => scale(beta, c, sum, workers),
        }
        multiply(alpha, a, b, f64::from(bias.is_some() || beta != Wide::ZERO).into(), sum, workers);
        activation.apply(sum, workers);
        row_sums.into_iter().for_each(|sums| sum_rows(sum, sums, workers));
        if d.kind() != working {
            copy(sum, d, workers);
        }
    }
}

impl Activation<'_> {
    fn apply(self, values: View, workers: Workers) {
        match self {
            Self::None => {}
            Self::Relu => map([values], [values], workers, |[x]: [f64; 1]| [if x < 0.0 { 0.0 } else { x }]),
            Self::Gelu(kept) => {
                kept.into_iter().for_each(|kept| copy(values, kept, workers));
                map([values], [values], workers, |[x]: [f32; 1]| [x * gate(x)]);
            }
            Self::GeluGradient(kept) => map([values, kept], [values], workers, |[gradient, x]: [f32; 2]| {
                let gate = gate(x);
                [gradient * gate * (1.0 + 2.0 * x * (1.0 - gate) * SLOPE * (1.0 + 3.0 * CUBIC * x * x))]
            }),
        }
    }
}

/// `(1 + tanh(u)) / 2` is the logistic function of `2u`.
fn gate(x: f32) -> f32 {
    1.0 / (1.0 + (-2.0 * SLOPE * (x + CUBIC * x * x * x)).exp())
}

pub fn sum_rows(matrix: View, sums: View, workers: Workers) {
    let mut memory = Vec::new();
    let ones = View::zeros(&mut memory, sums.kind().working(), [matrix.size()[1], 1]);
    ones.write_all(&vec![1f32; matrix.size()[1]]);
    multiply(Wide::ONE, matrix, ones, Wide::ZERO, sums, workers);
}
